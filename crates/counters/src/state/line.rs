//! A writer's cache of where its counters of a file and layer are.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;

use super::flow::Flow;
use super::layout::{File, Sheet};
use super::mark::while_unset;
use super::plain::placeholder;
use super::shape::Shape;
use super::shortcut::Shortcut;
use super::sums::Sums;
use super::{Entry, Need, Writer};
use crate::{Kind, Layer};

pub(super) const LINES: usize = 32;

pub(super) struct Line {
    /// 0 unless the rest is whole, and serves the next call too.
    key: Cell<usize>,
    /// As the caller gave it.
    pub(super) file: Cell<&'static File>,
    /// Of the file that is counted into, which may be `<condensed>`.
    pub(super) id: Cell<u64>,
    pub(super) sheet: Cell<Option<&'static Sheet>>,
    pub(super) flows: [Cell<Option<&'static Flow>>; 2],
    pub(super) sums: Cell<Option<&'static Sums>>,
    /// The one that was counted last.
    pub(super) shape: Cell<Option<&'static Shape>>,
    /// They have keys of their own, and so outlast a use of the line for another file.
    pub(super) shortcuts: [Shortcut; 2],
    pub(super) layer: Cell<Layer>,
    /// Whether the call that is being counted was made inside a call of a higher layer.
    pub(super) nested: Cell<bool>,
    pub(super) condensed: Cell<bool>,
    /// Using the file makes the process worth a log.
    pub(super) activates: Cell<bool>,
}

impl Default for Line {
    fn default() -> Self {
        let (key, id, sheet, flows, sums, shape, shortcuts, nested, condensed, activates) =
            Default::default();
        let (file, layer) = (placeholder(), Cell::new(Layer::Posix));
        Self { key, file, id, sheet, flows, sums, shape, shortcuts, layer, nested, condensed, activates }
    }
}

/// A file's address is a multiple of 8, which leaves room for the layer.
#[inline(always)]
pub(super) fn key(file: &File, layer: Layer) -> usize {
    const { assert!(Layer::ALL.len() <= align_of::<File>()) };
    std::ptr::from_ref(file).addr() | layer as usize
}

impl Writer {
    /// Neither the layers of one file share a line, nor files that a thread met shortly after one another.
    #[inline(always)]
    pub(super) fn line_of(&self, file: &File, layer: Layer) -> &Line {
        &self.lines[(usize::from(file.serial.load(Relaxed)) + 5 * layer as usize) % LINES]
    }

    /// `file` may belong to an earlier state of this process or of its parent. `nested` tells that the call was
    /// made inside a call of a higher layer.
    #[inline(always)]
    pub fn entry(&self, file: &'static File, layer: Layer, nested: bool) -> Entry<'_> {
        let line = self.line_of(file, layer);
        if line.key.get() != key(file, layer) {
            self.refill(line, file, layer);
        }
        line.nested.set(nested);
        Entry { writer: self, line }
    }

    #[inline(never)]
    fn refill(&self, line: &Line, given: &'static File, layer: Layer) {
        while_unset(&line.key, || {
            line.file.set(given);
            line.layer.set(layer);
            self.point(line, self.in_this_state(given));
            if line.sheet.get().is_none() {
                self.point(line, self.condensed());
            }
            key(given, layer)
        });
    }

    fn in_this_state(&self, given: &'static File) -> &'static File {
        if given.state.load(Relaxed) == self.state.options.id {
            return given;
        }
        let own = self.file(given.name(), given.member_len.load(Relaxed), || Some(given.kind()));
        own.zip(given.alignment()).inspect(|&(own, bytes)| own.set_alignment(bytes));
        own.unwrap_or(given)
    }

    /// Makes the line count into `<condensed>`, because its own file can't have more memory.
    #[cold]
    pub(super) fn condense(&self, line: &Line) {
        while_unset(&line.key, || {
            self.point(line, self.condensed());
            // The file's own sheet still serves whatever it has room for, so the next call looks again.
            0
        });
    }

    fn point(&self, line: &Line, file: &'static File) {
        let condensed = file.kind() == Kind::Condensed;
        let need = if condensed { Need::Essential } else { Need::Detail };
        line.flows.iter().for_each(|flow| flow.set(None));
        line.sums.set(None);
        line.shape.set(None);
        line.id.set(file.id());
        line.condensed.set(condensed);
        line.activates.set(file.kind().is_programs());
        line.sheet.set(self.sheet(file, line.layer.get(), need));
    }

    fn sheet(&self, file: &File, layer: Layer, need: Need) -> Option<&'static Sheet> {
        let (arena, lane) = (&self.state.arena, self.lane_link?.offset());
        let (mut last, mut fresh) = (&file.sheets, None);
        loop {
            while let Some(link) = last.get() {
                let sheet = arena.get(link)?;
                if sheet.lane.load(Relaxed) == lane && sheet.layer.load(Relaxed) == layer as u8 {
                    return Some(sheet);
                }
                last = &sheet.next;
            }
            let (link, sheet) = fresh.or_else(|| self.allocate::<Sheet>(need))?;
            sheet.lane.store(lane, Relaxed);
            sheet.layer.store(layer as u8, Relaxed);
            // Appending keeps the older sheets in reach even if the newest never reaches the state's file.
            if last.set_if_empty(link) {
                return Some(sheet);
            }
            fresh = Some((link, sheet));
        }
    }
}

//! A writer's cache of where its counters of a file and layer are.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;

use iotrace_counters::{Kind, Layer};

use super::direction::DirectionCounters;
use super::layout::{File, FileCounters};
use super::mark::while_unset;
use super::plain::placeholder;
use super::shape::Shape;
use super::{Entry, Priority, Writer};

pub(super) const CACHE_LEN: usize = 32;

pub(super) struct CachedLookup {
    /// 0 unless the rest is whole, and serves the next call too.
    key: Cell<usize>,
    /// As the caller gave it.
    pub(super) file: Cell<&'static File>,
    /// Of the file that is counted into, which may be `<condensed>`.
    pub(super) id: Cell<u64>,
    pub(super) counters: Cell<Option<&'static FileCounters>>,
    pub(super) directions: [Cell<Option<&'static DirectionCounters>>; 2],
    /// The one that was counted last.
    pub(super) shape: Cell<Option<&'static Shape>>,
    pub(super) condensed: Cell<bool>,
    /// Using the file makes the process worth a log.
    pub(super) activates: Cell<bool>,
}

impl Default for CachedLookup {
    fn default() -> Self {
        let (key, id, counters, directions, shape, condensed, activates) = Default::default();
        Self { key, file: placeholder(), id, counters, directions, shape, condensed, activates }
    }
}

/// Files take more bytes than there are layers, so no two keys are equal.
#[inline(always)]
fn key(file: &File, layer: Layer) -> usize {
    const { assert!(Layer::BUILT_IN.len() <= size_of::<File>()) };
    std::ptr::from_ref(file).addr() + layer.index()
}

impl Writer {
    /// Neither the layers of one file share a place, nor files that a thread met shortly after one another.
    #[inline(always)]
    fn cache_entry(&self, file: &File, layer: Layer) -> &CachedLookup {
        &self.cache[(usize::from(file.serial.load(Relaxed)) + 5 * layer.index()) % CACHE_LEN]
    }

    /// `file` may belong to an earlier state of this process or of its parent. `is_nested` tells that the call was
    /// made inside a call of another layer.
    #[inline(always)]
    pub fn entry(&self, file: &'static File, layer: Layer, is_nested: bool) -> Entry<'_> {
        let cached = self.cache_entry(file, layer);
        if cached.key.get() != key(file, layer) {
            self.refill(cached, file, layer);
        }
        Entry { writer: self, cached, layer, is_nested }
    }

    #[inline(never)]
    fn refill(&self, cached: &CachedLookup, given: &'static File, layer: Layer) {
        while_unset(&cached.key, || {
            cached.file.set(given);
            self.point(cached, self.in_this_state(given), layer);
            if cached.counters.get().is_none() {
                self.point(cached, self.condensed(), layer);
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

    /// Makes `cached` count into `<condensed>`, because its own file can't have more memory.
    #[cold]
    pub(super) fn condense(&self, cached: &CachedLookup, layer: Layer) {
        while_unset(&cached.key, || {
            self.point(cached, self.condensed(), layer);
            // The file's own counters still serve whatever they have room for, so the next call looks again.
            0
        });
    }

    fn point(&self, cached: &CachedLookup, file: &'static File, layer: Layer) {
        let condensed = file.kind() == Kind::Condensed;
        let priority = if condensed { Priority::Essential } else { Priority::Detail };
        cached.directions.iter().for_each(|side| side.set(None));
        cached.shape.set(None);
        cached.id.set(file.id());
        cached.condensed.set(condensed);
        cached.activates.set(file.kind().is_programs());
        cached.counters.set(self.counters(file, layer, priority));
    }

    fn counters(&self, file: &File, layer: Layer, priority: Priority) -> Option<&'static FileCounters> {
        let (arena, thread) = (&self.state.arena, self.thread_link?.offset());
        let (mut last, mut fresh) = (&file.counters, None);
        loop {
            while let Some(link) = last.get() {
                let counters = arena.get(link)?;
                if counters.thread.load(Relaxed) == thread && counters.layer.load(Relaxed) == layer.number() {
                    return Some(counters);
                }
                last = &counters.next;
            }
            let (link, counters) = fresh.or_else(|| self.allocate::<FileCounters>(priority))?;
            counters.thread.store(thread, Relaxed);
            counters.layer.store(layer.number(), Relaxed);
            // Appending keeps the older counters in reach even if the newest never reach the state's file.
            if last.set_if_empty(link) {
                return Some(counters);
            }
            fresh = Some((link, counters));
        }
    }
}

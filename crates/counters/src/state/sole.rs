//! A sheet's first read or write, kept as it came. Many files never see a second, and so do without a [`Flow`].

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::flow::{Flow, Place};
use super::layout::{File, Sheet};
use super::plain::{Word, plain};
use super::{Span, View};
use crate::brief::MEMORY_ALIGNMENT;
use crate::{Brief, Direction, Kind, Layer, NOT_MEASURED, OnlyAccess};

/// In [`Sheet::sole_flags`]. The first two are by direction, and one of them is set once the access is whole.
const KEPT: [u8; 2] = [0x1, 0x2];
const MEMORY_UNALIGNED: u8 = 0x4;
const FILE_UNALIGNED: u8 = 0x8;
const REOPENED: u8 = 0x10;

plain! {
    21 => pub(super) struct Sole {
        offset: Word,
        bytes: Word,
        start: Word,
        end: Word,
    }
}

impl Sole {
    #[inline(always)]
    fn span(&self) -> Span {
        Span { start: self.start.get(), end: self.end.get() }
    }
}

impl Sheet {
    /// False if the sheet has such an access already, or a flow in that direction. `unaligned` has the bits that are
    /// clear in an aligned offset.
    #[inline(always)]
    pub(super) fn keep_sole(
        &self,
        direction: Direction,
        bytes: i64,
        span: Span,
        place: Place,
        unaligned: i64,
    ) -> bool {
        let is_free = self.sole_flags.load(Relaxed) == 0 && self.flows[direction as usize].get().is_none();
        if is_free {
            self.sole.offset.set(place.offset);
            self.sole.bytes.set(bytes);
            self.sole.start.set(span.start);
            self.sole.end.set(span.end);
            let in_memory = if place.buffer.is_multiple_of(MEMORY_ALIGNMENT) { 0 } else { MEMORY_UNALIGNED };
            let in_file = if place.offset & unaligned == 0 { 0 } else { FILE_UNALIGNED };
            self.sole_flags.store(KEPT[direction as usize] | in_memory | in_file, Release);
        }
        is_free
    }

    /// The next access does not follow the sole one.
    #[inline(always)]
    pub(super) fn part_from_sole(&self) {
        let flags = self.sole_flags.load(Relaxed);
        self.sole_flags.store(if flags == 0 { 0 } else { flags | REOPENED }, Relaxed);
    }

    /// Counts the sole access into an empty `flow`; false if there is none in that direction.
    ///
    /// The access stays where it is, and no longer counts once the sheet links to a flow in its direction.
    #[inline(always)]
    pub(super) fn replay_sole(
        &self,
        direction: Direction,
        flow: &Flow,
        latency_bin: impl FnOnce(i64) -> usize,
    ) -> bool {
        let flags = self.sole_flags.load(Acquire);
        if flags & KEPT[direction as usize] == 0 {
            return false;
        }
        let (bytes, span) = (self.sole.bytes.get(), self.sole.span());
        let place = Place { offset: self.sole.offset.get(), buffer: (flags & MEMORY_UNALIGNED).into() };
        let unaligned = if flags & FILE_UNALIGNED == 0 { 0 } else { !0 };
        // An empty flow has a bin for any latency, and room for any size.
        let _ = flow.count_span(span, latency_bin(span.ticks()), bytes);
        if flow.count(bytes, Some(place), unaligned).is_some() {
            flow.sizes.count(bytes);
        }
        if flags & REOPENED != 0 {
            flow.expected.set(0);
        }
        true
    }
}

impl View<'_> {
    /// `None` if there is more to say of the file, of which `sheet` is the first.
    #[inline]
    pub(super) fn brief(self, file: &File, sheet: &Sheet) -> Option<Brief> {
        let has_parts = sheet.flows.iter().any(|flow| flow.get().is_some())
            || sheet.cells.get().is_some()
            || sheet.shapes.get().is_some();
        let is_plain_file = file.kind() == Kind::File && file.member_len.load(Relaxed) == 0;
        let is_only_posix = sheet.layer.load(Relaxed) == Layer::Posix as u8 && sheet.next.get().is_none();
        if has_parts || !is_plain_file || !is_only_posix {
            return None;
        }
        let period = |start: &Word, end: &Word| [self.timestamp(start.get()), self.timestamp(end.get())];
        let (flags, sole) = (sheet.sole_flags.load(Acquire), &sheet.sole);
        let direction = Direction::BOTH.into_iter().find(|&direction| flags & KEPT[direction as usize] != 0);
        Some(Brief {
            opens: sheet.opens.get(),
            closes: sheet.closes.get(),
            meta_calls: sheet.meta_calls.get(),
            stats: sheet.stats.get(),
            mode: sheet.mode.load(Relaxed).into(),
            file_alignment: file.alignment().unwrap_or(NOT_MEASURED),
            meta_nanos: self.nanos(sheet.meta_ticks.get()),
            open_period: period(&sheet.open_start, &sheet.open_end),
            close_period: period(&sheet.close_start, &sheet.close_end),
            access: direction.map(|direction| OnlyAccess {
                direction,
                offset: sole.offset.get(),
                bytes: sole.bytes.get(),
                nanos: self.nanos(sole.span().ticks()),
                period: period(&sole.start, &sole.end),
                is_unaligned_in_memory: flags & MEMORY_UNALIGNED != 0,
                is_unaligned_in_file: flags & FILE_UNALIGNED != 0,
            }),
        })
    }
}

//! A file's first POSIX read or write, kept as it came. Many files never see a second, and so need no
//! [`DirectionCounters`], which would double their memory.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use iotrace_counters::{Brief, Direction, Kind, Layer, NOT_MEASURED, OnlyAccess};

use super::direction::DirectionCounters;
use super::layout::{File, FileCounters};
use super::plain::{Word, plain};
use super::{Span, View};

/// In [`FileCounters::first_flags`], by direction. One of them is set once the access is whole.
const KEPT: [u8; 2] = [0x1, 0x2];
const REOPENED: u8 = 0x4;

plain! {
    21 => pub(super) struct FirstAccess {
        offset: Word,
        bytes: Word,
        start: Word,
        end: Word,
    }
}

impl FirstAccess {
    fn span(&self) -> Span {
        Span { start: self.start.get(), end: self.end.get() }
    }
}

impl FileCounters {
    /// False if there is a first access already, or counters of that direction.
    pub(super) fn keep_first(&self, direction: Direction, bytes: i64, span: Span, offset: i64) -> bool {
        let is_free =
            self.first_flags.load(Relaxed) == 0 && self.directions[direction as usize].get().is_none();
        if is_free {
            self.first.offset.set(offset);
            self.first.bytes.set(bytes);
            self.first.start.set(span.start);
            self.first.end.set(span.end);
            self.first_flags.store(KEPT[direction as usize], Release);
        }
        is_free
    }

    /// The bytes of the first access, and the offset after it, if it was in that direction.
    pub(super) fn first_extent(&self, direction: Direction) -> Option<(i64, i64)> {
        let is_kept = self.first_flags.load(Acquire) & KEPT[direction as usize] != 0;
        is_kept
            .then(|| (self.first.bytes.get(), self.first.offset.get().wrapping_add(self.first.bytes.get())))
    }

    /// The next access does not follow the first.
    pub(super) fn note_reopening(&self) {
        let flags = self.first_flags.load(Relaxed);
        self.first_flags.store(if flags == 0 { 0 } else { flags | REOPENED }, Relaxed);
    }

    /// Counts the first access into `empty`; false if there is none in that direction.
    ///
    /// The access stays where it is, and no longer counts once counters of its direction are linked.
    pub(super) fn replay_first(
        &self,
        direction: Direction,
        empty: &DirectionCounters,
        latency_bin: impl FnOnce(i64) -> usize,
    ) -> bool {
        let flags = self.first_flags.load(Acquire);
        if flags & KEPT[direction as usize] == 0 {
            return false;
        }
        let (bytes, span) = (self.first.bytes.get(), self.first.span());
        empty.count_time(span, latency_bin(span.ticks()), bytes);
        empty.count(bytes, Some(self.first.offset.get()), |_| None);
        if flags & REOPENED != 0 {
            empty.expected.set(0);
        }
        true
    }
}

impl View<'_> {
    /// `None` if there is more to say of the file, whose first counters these are.
    #[inline]
    pub(super) fn brief(self, file: &File, counters: &FileCounters) -> Option<Brief> {
        let has_parts = counters.directions.iter().any(|link| link.get().is_some())
            || counters.sparse.get().is_some()
            || counters.shapes.get().is_some();
        let is_plain_file = file.kind() == Kind::File && file.member_len.load(Relaxed) == 0;
        let is_only_posix =
            counters.layer.load(Relaxed) == Layer::POSIX.number() && counters.next.get().is_none();
        let is_reopened = counters.opens.get() > 1 || counters.closes.get() > 1;
        if has_parts || is_reopened || !is_plain_file || !is_only_posix {
            return None;
        }
        let period = |start: &Word, end: &Word| [self.timestamp(start.get()), self.timestamp(end.get())];
        let (flags, first) = (counters.first_flags.load(Acquire), &counters.first);
        let direction = Direction::BOTH.into_iter().find(|&direction| flags & KEPT[direction as usize] != 0);
        Some(Brief {
            opens: counters.opens.get(),
            closes: counters.closes.get(),
            meta_calls: counters.meta_calls.get(),
            stats: counters.stats.get(),
            mode: counters.mode.load(Relaxed).into(),
            file_alignment: file.alignment().unwrap_or(NOT_MEASURED),
            meta_nanos: self.nanos(counters.meta_ticks.get()),
            open_period: period(&counters.open_start, &counters.open_end),
            close_period: period(&counters.close_start, &counters.close_end),
            access: direction.map(|direction| OnlyAccess {
                direction,
                offset: first.offset.get(),
                bytes: first.bytes.get(),
                nanos: self.nanos(first.span().ticks()),
                period: period(&first.start, &first.end),
                is_unaligned_in_memory: counters.memory_unaligned.get() != 0,
                is_unaligned_in_file: counters.file_unaligned.get() != 0,
            }),
        })
    }
}

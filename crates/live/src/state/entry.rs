//! What each kind of call does to a file's counters. Reads and writes are in [`transfer`](super::transfer).

use std::iter::successors;
use std::sync::atomic::Ordering::Relaxed;

use iotrace_counters::{Activity, Counter, Direction, Layer, Tallied, open_flags};

use super::direction::DirectionCounters;
use super::layout::{FileCounters, VITAL};
use super::lookup_cache::CachedLookup;
use super::shape::Shape;
use super::top_values::DISTINCT;
use super::{Priority, Span, Writer};

/// One writer's counters of one file in one layer. It serves until the writer is asked for another.
#[derive(Clone, Copy)]
pub struct Entry<'w> {
    pub(super) writer: &'w Writer,
    pub(super) cached: &'w CachedLookup,
    pub(super) layer: Layer,
    /// The call that is being counted was made inside a call of another layer.
    pub(super) is_nested: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Moved {
    /// Read and written.
    pub bytes: i64,
    pub written: i64,
    /// The offset after the last byte that was read or written.
    pub end: i64,
}

impl Entry<'_> {
    /// The next access has no predecessor.
    #[inline]
    pub fn open(self, span: Span) {
        self.duplicate(span);
        self.cached.counters.get().inspect(|counters| counters.note_reopening());
        Direction::BOTH
            .into_iter()
            .filter_map(|side| self.used_direction(side))
            .for_each(|side| side.expected.set(0));
    }

    /// An open that continues where the file's other descriptors are.
    #[inline]
    pub fn duplicate(self, span: Span) {
        let Some(counters) = self.cached.counters.get() else { return self.overflow(Counter::OPENS, 1) };
        counters.opens.add(1);
        counters.open_ticks.add(span.ticks());
        counters.open_start.set_once(span.start);
        counters.open_end.set(span.end);
        self.meta(span);
    }

    #[inline]
    pub fn close(self, span: Span) {
        let Some(counters) = self.cached.counters.get() else { return };
        counters.closes.add(1);
        counters.close_ticks.add(span.ticks());
        counters.close_start.set_once(span.start);
        counters.close_end.set(span.end);
        self.meta(span);
    }

    /// Any call that moves no data and syncs none.
    #[inline(always)]
    pub fn meta(self, span: Span) {
        let Some(counters) = self.cached.counters.get() else { return };
        counters.meta_calls.add(1);
        counters.meta_ticks.add(span.ticks());
        self.attribute_time(Activity::Metadata, span);
    }

    pub fn sync(self, span: Span) {
        self.count(Counter::F_SYNC_TIME, span.ticks());
        self.attribute_time(Activity::Sync, span);
    }

    /// `kind` is one of the `FAILED_` counters.
    pub fn failed(self, kind: Counter, span: Span) {
        self.count(kind, 1);
        self.count(Counter::F_FAILED_TIME, span.ticks());
        self.attribute_time(Activity::Metadata, span);
    }

    /// Counts the shape of an access to an array.
    #[inline]
    pub fn shape(self, bytes: i64, extents: &[i64; Tallied::SHAPE_LEN]) {
        if !self.cached.shape.get().is_some_and(|shape| shape.count(bytes, extents)) {
            self.cached.shape.set(self.other_shape(bytes, extents));
        }
    }

    #[inline(never)]
    fn other_shape(self, bytes: i64, extents: &[i64; Tallied::SHAPE_LEN]) -> Option<&'static Shape> {
        let counters = self.cached.counters.get()?;
        let shapes = || Shape::list(&self.writer.state.arena, &counters.shapes);
        shapes().find(|shape| shape.count(bytes, extents)).or_else(|| {
            let end = shapes().last().map_or(&counters.shapes, |shape| &shape.next);
            let fresh = (shapes().count() < DISTINCT).then(|| self.writer.part_for(end, self.priority()));
            let shape = fresh.flatten().or_else(|| shapes().min_by_key(|shape| shape.entry().count));
            shape.inspect(|shape| shape.restart(bytes, extents))
        })
    }

    /// Merges `value` into any counter by that counter's rule. Times are in ticks.
    #[inline(always)]
    pub fn count(self, counter: Counter, value: i64) {
        match (counter, self.cached.counters.get()) {
            _ if value == 0 => {}
            (Counter::STATS, Some(counters)) => counters.stats.add(value),
            (Counter::MODE, Some(counters)) => counters.mode.store(value as u32, Relaxed),
            _ => self.writer.count_sparse(self.cached, self.layer, counter, value),
        }
    }

    /// For POSIX. `mode` is 0 unless the call may have created the file.
    #[inline]
    pub fn count_mode_and_flags(self, mode: i64, flags: i64) {
        let Some(counters) = self.cached.counters.get() else { return };
        let (old_mode, old_flags) = open_flags::split(counters.mode.load(Relaxed).into());
        let mode = if mode == 0 { old_mode } else { mode };
        counters.mode.store((mode | (old_flags | flags) << open_flags::SHIFT) as u32, Relaxed);
    }

    /// What all threads have moved in the file so far, through POSIX and stdio.
    pub fn moved(self) -> Moved {
        let arena = &self.writer.state.arena;
        let all = successors(arena.follow(&self.cached.file.get().counters), |counters| {
            arena.follow(&counters.next)
        });
        let is_lowest =
            |counters: &&FileCounters| Layer::BUILT_IN[usize::from(counters.layer.load(Relaxed))].is_lowest();
        let mut moved = Moved::default();
        for counters in all.filter(is_lowest) {
            for direction in Direction::BOTH {
                let side = arena.follow(&counters.directions[direction as usize]);
                let totals = side.map(|side| (side.bytes.get(), side.max_end.get()));
                let (bytes, end) = totals.or_else(|| counters.first_extent(direction)).unwrap_or_default();
                moved.bytes = moved.bytes.saturating_add(bytes);
                moved.written = moved.written.saturating_add(direction.pick(0, bytes));
                moved.end = moved.end.max(end);
            }
        }
        moved
    }

    /// Notes that the process is worth a log, unless the file is one that the program did not choose to use.
    #[inline(always)]
    pub fn mark_active(self) {
        if self.may_activate() {
            self.writer.state.mark_active();
            self.writer.knows_active.set(true);
        }
    }

    /// As [`mark_active`](Self::mark_active), for a lookup. Those are worth a log only in numbers: any shell searches
    /// its `PATH`.
    #[inline(always)]
    pub fn mark_lookup(self) {
        if self.may_activate() && self.writer.state.count_lookup() {
            self.mark_active();
        }
    }

    #[inline(always)]
    fn may_activate(self) -> bool {
        !self.writer.knows_active.get() && self.cached.activates.get()
    }

    /// Whether calls go into a per-call trace.
    #[inline(always)]
    pub fn is_traced(self) -> bool {
        self.writer.traces()
    }

    /// The counters of that direction, if there are any yet.
    #[inline(always)]
    pub(super) fn used_direction(self, direction: Direction) -> Option<&'static DirectionCounters> {
        self.writer.state.arena.get(self.cached.counters.get()?.directions[direction as usize].get()?)
    }

    pub(super) fn priority(self) -> Priority {
        if self.cached.condensed.get() { Priority::Essential } else { Priority::Detail }
    }

    /// Gives the time of a call that moved nothing to its region, and to the call around it or else to its stack.
    #[inline(always)]
    pub(super) fn attribute_time(self, activity: Activity, span: Span) {
        self.count_in_region(span.ticks(), None);
        if self.is_nested {
            self.count(Counter::F_NESTED_TIME, span.ticks());
        } else {
            self.count_down(activity, span.ticks());
        }
    }

    #[cold]
    pub(super) fn overflow(self, counter: Counter, amount: i64) {
        let header = self.writer.state.header;
        header.full.set_once(1);
        self.writer.state.mark_active();
        if let Some(at) = VITAL.iter().position(|&vital| vital == counter) {
            header.overflow[self.layer.index()][at].add_shared(amount);
        }
    }
}

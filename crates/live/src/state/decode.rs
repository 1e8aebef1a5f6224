//! Turns the counters of a state into records, merging those of a file's threads.

use std::iter::successors;
use std::sync::atomic::Ordering::Relaxed;

use iotrace_counters::{
    Brief, Counter, Direction, Heatmap, Layer, MEMORY_ALIGNMENT, NOT_MEASURED, Rank, Record, Tallied, Unit,
    latency_bin, open_flags, size_bin,
};

use super::direction::DirectionCounters;
use super::heat::{BINS, FINEST_BIN_NANOS};
use super::layout::{File, FileCounters, VITAL};
use super::plain::{Plain, Word, zeroed};
use super::shape::Shape;
use super::thread_merge::{Seen, ThreadMerge};
use super::top_values::TopValues;
use super::{CONDENSED, View};

/// Each counter of the schema needs at most one cell.
const MAX_SPARSE_BLOCKS: usize = 128;

/// One of the things that a state holds. Threads are given by their numbers.
pub enum Decoded<'a> {
    /// One thread's share of a record that is still to come.
    Part(u32, &'a Record),
    Whole(&'a Record),
    /// Both the record of a file of the program and its only part.
    Brief {
        thread: u32,
        name: &'a [u8],
        brief: &'a Brief,
    },
}

impl<'a> View<'a> {
    /// Gives `whole` each record, and before that `part` each thread's share of it, with the thread's number.
    pub fn records(self, rank: Rank, mut part: impl FnMut(u32, &Record), mut whole: impl FnMut(&Record)) {
        let mut filled = Record::new(Layer::POSIX, rank, "");
        self.decode(rank, |decoded| match decoded {
            Decoded::Part(thread, record) => part(thread, record),
            Decoded::Whole(record) => whole(record),
            Decoded::Brief { thread, name, brief } => {
                filled.reuse(Layer::POSIX, rank, name);
                brief.fill(&mut filled);
                part(thread, &filled);
                whole(&filled);
            }
        });
    }

    /// As [`records`](Self::records), with briefs where they say all.
    pub fn decode(self, rank: Rank, mut give: impl FnMut(Decoded)) {
        let mut thread_merge = ThreadMerge::default();
        // In a corrupt state, lists could be circular and parts shared. In a sound one, each value takes a word.
        let mut words_left = self.arena.words();
        for (file, name) in self.files() {
            let first = self.arena.follow(&file.counters);
            if let Some(counters) = first
                && let Some(brief) = &self.brief(file, counters)
            {
                give(Decoded::Brief {
                    thread: self.thread_number(counters.thread.load(Relaxed)),
                    name,
                    brief,
                });
                continue;
            }
            for counters in successors(first, |counters| self.arena.follow(&counters.next)) {
                let Some(left) = words_left.checked_sub(FileCounters::WORDS) else { break };
                words_left = left;
                let Some(&layer) = Layer::BUILT_IN.get(usize::from(counters.layer.load(Relaxed))) else {
                    continue;
                };
                thread_merge.add(layer, |record, seen| {
                    begin_record(record, file, name, layer, rank);
                    let paid_for = seen.len() + FileCounters::WORDS;
                    self.add_counters(record, file, counters, seen);
                    words_left = words_left.saturating_sub(seen.len().saturating_sub(paid_for));
                    give(Decoded::Part(self.thread_number(counters.thread.load(Relaxed)), record));
                });
            }
            if name == CONDENSED {
                for (layer, counts) in self.overflow() {
                    thread_merge.add(layer, |record, _| {
                        begin_record(record, file, name, layer, rank);
                        VITAL.into_iter().zip(counts).for_each(|(counter, count)| record.set(counter, count));
                    });
                }
            }
            thread_merge.finish(|record| give(Decoded::Whole(record)));
        }
    }

    fn overflow(self) -> impl Iterator<Item = (Layer, [i64; VITAL.len()])> {
        let counts = self.header.overflow.iter().map(|counts| counts.each_ref().map(Word::get));
        Layer::BUILT_IN.into_iter().zip(counts).filter(|(_, counts)| *counts != [0; VITAL.len()])
    }

    fn add_counters(self, record: &mut Record, file: &File, counters: &FileCounters, seen: &mut Seen) {
        let layer = record.layer;
        let replayed = zeroed::<DirectionCounters>();
        let side_of = |direction: Direction| {
            let bin = |ticks| latency_bin(self.nanos(ticks));
            let first = || counters.replay_first(direction, &replayed, bin).then_some(&replayed);
            self.arena.follow(&counters.directions[direction as usize]).or_else(first)
        };
        let directions = Direction::BOTH.map(side_of);
        let mode = counters.mode.load(Relaxed).into();
        let (mode, flags) = if layer == Layer::POSIX { open_flags::split(mode) } else { (mode, 0) };
        record.set_all([
            (Counter::OPENS, counters.opens.get()),
            (Counter::CLOSES, counters.closes.get()),
            (Counter::META_CALLS, counters.meta_calls.get()),
            (Counter::F_META_TIME, self.nanos(counters.meta_ticks.get())),
            (Counter::F_OPEN_START_TIMESTAMP, self.timestamp(counters.open_start.get())),
            (Counter::F_OPEN_END_TIMESTAMP, self.timestamp(counters.open_end.get())),
            (Counter::F_CLOSE_START_TIMESTAMP, self.timestamp(counters.close_start.get())),
            (Counter::F_CLOSE_END_TIMESTAMP, self.timestamp(counters.close_end.get())),
            (Counter::MODE, mode),
            (Counter::STATS, counters.stats.get()),
            (Counter::RW_SWITCHES, counters.switches.get()),
        ]);
        if layer.is_lowest() {
            record.set_all([
                (Counter::MEM_NOT_ALIGNED, counters.memory_unaligned.get()),
                (Counter::MEM_ALIGNMENT, MEMORY_ALIGNMENT as i64),
                (Counter::FILE_NOT_ALIGNED, counters.file_unaligned.get()),
                (Counter::FILE_ALIGNMENT, file.alignment().unwrap_or(NOT_MEASURED)),
            ]);
        }
        for (direction, side) in Direction::BOTH.into_iter().zip(directions) {
            let Some(side) = side else { continue };
            self.add_direction(record, direction, side);
            self.add_sizes(record, direction, side, &mut seen.accesses);
            let latencies = direction.latencies().iter().zip(&side.latencies);
            latencies.for_each(|(bin, calls)| record.add(bin, calls.get()));
            let older = self.arena.follow(&side.older_strides).into_iter().flat_map(TopValues::entries);
            seen.strides.extend(side.strides.entries().chain(older).map(tallied));
        }
        if counters.shapes.get().is_some() {
            seen.accesses.extend(Shape::list(self.arena, &counters.shapes).map(Shape::entry));
        }
        record.set_all([
            (Counter::F_OPEN_TIME, self.nanos(counters.open_ticks.get())),
            (Counter::F_CLOSE_TIME, self.nanos(counters.close_ticks.get())),
            (Counter::OPEN_FLAGS, flags),
        ]);
        self.sparse(counters).for_each(|(counter, value)| self.absorb(record, counter, value));

        let synced = if layer.syncs_are_writes() { Counter::F_WRITE_TIME } else { Counter::F_META_TIME };
        record.add(synced, record.get(Counter::F_SYNC_TIME));
    }

    fn add_direction(self, record: &mut Record, direction: Direction, side: &DirectionCounters) {
        let timed = side.latencies.iter().map(Word::get).fold(0, i64::saturating_add);
        // In a state that is being written, the timed calls may be ahead.
        let buffered =
            if record.layer == Layer::STDIO { side.calls.get().saturating_sub(timed).max(0) } else { 0 };
        let consecutive = side.consecutive.get();
        record.set_all([
            (direction.calls(), side.calls.get()),
            (direction.bytes(), side.bytes.get()),
            (direction.time(), self.nanos(side.ticks.get())),
            (direction.start(), self.timestamp(side.start.get())),
            (direction.end(), self.timestamp(side.end.get())),
            (direction.max_time(), self.nanos(side.max_ticks.get())),
            (direction.max_time_size(), side.max_ticks_size.get()),
            (direction.max_byte(), side.max_end.get().max(1) - 1),
            (direction.consecutive(), consecutive),
            (direction.sequential(), consecutive.wrapping_add(side.strided.get())),
            (direction.buffered(), buffered),
        ]);
    }

    fn add_sizes(
        self,
        record: &mut Record,
        direction: Direction,
        side: &DirectionCounters,
        seen: &mut Vec<Tallied>,
    ) {
        let (bins, first) = (direction.sizes(), seen.len());
        for (bytes, count) in side.sizes.entries() {
            record.add(bins.at(size_bin(bytes)), count);
            seen.push(tallied((bytes, count)));
        }
        if let Some(older) = self.arena.follow(&side.older_sizes) {
            bins.iter().zip(&older.size_bins).for_each(|(bin, count)| record.add(bin, count.get()));
            seen.extend(older.entries().map(tallied));
        }
        // Arrays are tallied by shape instead.
        if record.layer.has_members() {
            seen.truncate(first);
        }
    }

    fn sparse(self, counters: &FileCounters) -> impl Iterator<Item = (Counter, i64)> {
        let first = self.arena.follow(&counters.sparse);
        let blocks = successors(first, move |sparse| self.arena.follow(&sparse.next)).take(MAX_SPARSE_BLOCKS);
        let sparse = blocks.flat_map(|sparse| sparse.counters.iter().zip(&sparse.values));
        sparse.map(|(number, value)| (Counter(number.load(Relaxed) as u16), value.get()))
    }

    fn absorb(self, record: &mut Record, counter: Counter, value: i64) {
        match counter.definition().filter(|row| row.is_in(record.layer)).map(|row| row.unit) {
            Some(Unit::Nanos) => record.absorb(counter, self.nanos(value)),
            Some(Unit::Timestamp) => record.absorb(counter, self.timestamp(value)),
            Some(_) => record.absorb(counter, value),
            None => {}
        }
    }

    /// The process's heatmap of each layer that moved bytes.
    pub fn heatmaps(self) -> Vec<Heatmap> {
        let mut parts: Vec<Heatmap> = Vec::new();
        for (layer, heat) in
            self.own_threads().flat_map(|thread| Layer::BUILT_IN.into_iter().zip(&thread.heat))
        {
            let Some(heat) = self.arena.follow(heat) else { continue };
            let bin_nanos = FINEST_BIN_NANOS << heat.doublings.get().clamp(0, 32);
            let [read, written] = [0, 1].map(|side| heat.bins.iter().map(|bin| bin[side].get()).collect());
            add_heat(&mut parts, Heatmap { layer, start: self.start(), bin_nanos, read, written });
        }
        // Bytes that a buffer served after the last timed call belong to that call's time.
        let counters =
            parts.iter().any(|part| part.layer == Layer::STDIO).then(|| self.arena.all::<FileCounters>());
        for (_, counters, _) in
            counters.into_iter().flatten().filter(|(_, s, _)| s.layer.load(Relaxed) == Layer::STDIO.number())
        {
            for (direction, side) in Direction::BOTH.into_iter().zip(&counters.directions) {
                let Some(side) = self.arena.follow(side) else { continue };
                let bytes = side.bytes.get().saturating_sub(side.in_heatmap.get());
                let since = self.timestamp(side.end.get()).saturating_sub(self.start()).clamp(0, 1 << 60);
                if bytes > 0 {
                    add_moment(&mut parts, self.start(), direction, since, bytes);
                }
            }
        }
        for bins in parts.iter_mut().flat_map(|heatmap| [&mut heatmap.read, &mut heatmap.written]) {
            bins.truncate(bins.iter().rposition(|&bytes| bytes != 0).map_or(0, |last| last + 1));
        }
        parts.retain(|heatmap| !heatmap.read.is_empty() || !heatmap.written.is_empty());
        parts.sort_by_key(|heatmap| heatmap.layer);
        parts
    }
}

/// Adds `part` to the heatmap of its layer, on the coarser of their grids.
fn add_heat(all: &mut Vec<Heatmap>, mut part: Heatmap) {
    let Some(sum) = all.iter_mut().find(|sum| sum.layer == part.layer) else { return all.push(part) };
    if part.bin_nanos > sum.bin_nanos {
        std::mem::swap(sum, &mut part);
    }
    sum.add(&part);
}

fn add_moment(all: &mut Vec<Heatmap>, start: i64, direction: Direction, since: i64, bytes: i64) {
    loop {
        let stdio = all.iter_mut().find(|heatmap| heatmap.layer == Layer::STDIO);
        let wider = stdio.as_ref().map_or(FINEST_BIN_NANOS, |heatmap| heatmap.bin_nanos * 2);
        let bin = stdio.and_then(|heatmap| {
            let bins = if direction == Direction::Read { &mut heatmap.read } else { &mut heatmap.written };
            bins.get_mut((since / heatmap.bin_nanos) as usize)
        });
        match bin {
            Some(bin) => return *bin = bin.saturating_add(bytes),
            None => add_heat(all, Heatmap::grid(Layer::STDIO, start, wider, BINS)),
        }
    }
}

fn tallied((value, count): (i64, i64)) -> Tallied {
    Tallied { value, count, ..Tallied::default() }
}

fn begin_record(record: &mut Record, file: &File, name: &[u8], layer: Layer, rank: Rank) {
    match name.len().checked_sub(file.member_len.load(Relaxed) as usize).filter(|&at| at < name.len()) {
        Some(colon) => *record = Record::of_member(layer, rank, &name[..colon], &name[colon + 1..]),
        None => record.reuse(layer, rank, name),
    }
    record.kind = file.kind();
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicU64;

    use super::super::{Access, Location, Memory, Options, Span, State, Writer};
    use super::*;
    use iotrace_counters::Kind;

    impl Memory for () {
        fn segment(&self, _offset: u64, bytes: usize) -> Option<&'static [AtomicU64]> {
            self.scratch(bytes / 8)
        }

        fn scratch(&self, words: usize) -> Option<&'static [AtomicU64]> {
            Some(Vec::leak(std::iter::repeat_with(AtomicU64::default).take(words).collect()))
        }
    }

    #[test]
    fn a_circular_list_yields_no_more_values_than_the_state_has_words() {
        const SIZES: i64 = 60;
        let (memory, nanos_per_tick) = (1 << 20, || 1.0);
        let options = Options {
            id: 1,
            memory,
            page_size: 4096,
            trace: false,
            origin: (0, 0),
            nanos_per_tick,
            sampler: None,
        };
        let state = Box::leak(Box::new(State::new(&(), options).unwrap()));
        let writer = Writer::new(state, 1);
        let file = writer.file(b"/data", 0, || Some(Kind::File)).unwrap();
        let (span, location) = (Some(Span { start: 1, end: 2 }), Some(Location { offset: 0, buffer: 0 }));
        for bytes in (0..2 * SIZES).map(|call| 1 + call % SIZES) {
            writer.entry(file, Layer::POSIX, false).data(Access {
                direction: Direction::Read,
                bytes,
                span,
                location,
            });
        }
        let first = file.counters.get().unwrap();
        state.arena.get(first).unwrap().next.set(first);

        let mut visits = 0;
        state.view().records(Rank::One(0), |_, _| visits += 1, |_| {});
        assert!((2..=state.arena.words() / SIZES as usize + 1).contains(&visits), "{visits}");
    }
}

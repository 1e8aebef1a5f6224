//! Turns the sheets of a state into records, merging those of a file's threads.

use std::iter::successors;
use std::sync::atomic::Ordering::Relaxed;

use super::flow::Flow;
use super::gathering::{Gathering, Seen};
use super::heat::{BINS, FINEST_BIN_NANOS};
use super::layout::{File, Sheet, VITAL};
use super::plain::{Plain, Word, zeroed};
use super::shape::Shape;
use super::tally::Tally;
use super::{CONDENSED, View};
use crate::brief::MEMORY_ALIGNMENT;
use crate::{
    Brief, Counter, Direction, Heatmap, Layer, NOT_MEASURED, Rank, Record, Tallied, Unit, latency_bin,
    size_bin,
};

/// Each counter of the schema needs at most one cell.
const MAX_CELL_BLOCKS: usize = 128;

/// One of the things that a state holds. Threads are given by their numbers.
pub enum Finding<'a> {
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
        let mut filled = Record::new(Layer::Posix, rank, "");
        self.findings(rank, |finding| match finding {
            Finding::Part(thread, record) => part(thread, record),
            Finding::Whole(record) => whole(record),
            Finding::Brief { thread, name, brief } => {
                filled.reuse(Layer::Posix, rank, name);
                brief.fill(&mut filled);
                part(thread, &filled);
                whole(&filled);
            }
        });
    }

    /// As [`records`](Self::records), with briefs where they say all.
    pub fn findings(self, rank: Rank, mut give: impl FnMut(Finding)) {
        let mut gathering = Gathering::default();
        // In a corrupt state, lists could be circular and parts shared. In a sound one, each value takes a word.
        let mut words_left = self.arena.words();
        for (file, name) in self.files() {
            let first = self.arena.follow(&file.sheets);
            if let Some(sheet) = first
                && let Some(brief) = &self.brief(file, sheet)
            {
                give(Finding::Brief { thread: self.lane_number(sheet.lane.load(Relaxed)), name, brief });
                continue;
            }
            for sheet in successors(first, |sheet| self.arena.follow(&sheet.next)) {
                let Some(left) = words_left.checked_sub(Sheet::WORDS) else { break };
                words_left = left;
                let Some(layer) = Layer::from_number(sheet.layer.load(Relaxed)) else { continue };
                gathering.add(layer, |record, seen| {
                    begin_record(record, file, name, layer, rank);
                    let paid_for = seen.len() + Sheet::WORDS;
                    self.add_sheet(record, file, sheet, seen);
                    words_left = words_left.saturating_sub(seen.len().saturating_sub(paid_for));
                    give(Finding::Part(self.lane_number(sheet.lane.load(Relaxed)), record));
                });
            }
            if name == CONDENSED {
                for (layer, counts) in self.overflow() {
                    gathering.add(layer, |record, _| {
                        begin_record(record, file, name, layer, rank);
                        VITAL.into_iter().zip(counts).for_each(|(counter, count)| record.set(counter, count));
                    });
                }
            }
            gathering.finish(|record| give(Finding::Whole(record)));
        }
    }

    fn overflow(self) -> impl Iterator<Item = (Layer, [i64; VITAL.len()])> {
        let counts = self.header.overflow.iter().map(|counts| counts.each_ref().map(Word::get));
        Layer::ALL.into_iter().zip(counts).filter(|(_, counts)| *counts != [0; VITAL.len()])
    }

    fn add_sheet(self, record: &mut Record, file: &File, sheet: &Sheet, seen: &mut Seen) {
        let layer = record.layer;
        let replayed = zeroed::<Flow>();
        let flow_of = |direction: Direction| {
            let bin = |ticks| latency_bin(self.nanos(ticks));
            let sole = || sheet.replay_sole(direction, &replayed, bin).then_some(&replayed);
            self.arena.follow(&sheet.flows[direction as usize]).or_else(sole)
        };
        let flows = Direction::BOTH.map(flow_of);
        let both =
            |count: fn(&Flow) -> i64| flows.into_iter().flatten().map(count).fold(0, i64::wrapping_add);
        record.set_all([
            (Counter::OPENS, sheet.opens.get()),
            (Counter::CLOSES, sheet.closes.get()),
            (Counter::META_CALLS, sheet.meta_calls.get()),
            (Counter::F_META_TIME, self.nanos(sheet.meta_ticks.get())),
            (Counter::F_OPEN_START_TIMESTAMP, self.timestamp(sheet.open_start.get())),
            (Counter::F_OPEN_END_TIMESTAMP, self.timestamp(sheet.open_end.get())),
            (Counter::F_CLOSE_START_TIMESTAMP, self.timestamp(sheet.close_start.get())),
            (Counter::F_CLOSE_END_TIMESTAMP, self.timestamp(sheet.close_end.get())),
            (Counter::MODE, sheet.mode.load(Relaxed).into()),
            (Counter::STATS, sheet.stats.get()),
            (Counter::RW_SWITCHES, sheet.switches.get()),
        ]);
        if layer.is_lowest() {
            record.set_all([
                (Counter::MEM_NOT_ALIGNED, both(|flow| flow.memory_unaligned.get())),
                (Counter::MEM_ALIGNMENT, MEMORY_ALIGNMENT as i64),
                (Counter::FILE_NOT_ALIGNED, both(|flow| flow.calls_except(&flow.file_aligned))),
                (Counter::FILE_ALIGNMENT, file.alignment().unwrap_or(NOT_MEASURED)),
            ]);
        }
        for (direction, flow) in Direction::BOTH.into_iter().zip(flows) {
            let Some(flow) = flow else { continue };
            self.add_flow(record, direction, flow);
            self.add_sizes(record, direction, flow, &mut seen.accesses);
            self.add_latencies(record, direction, flow);
            self.add_strides(flow, &mut seen.strides);
        }
        if sheet.shapes.get().is_some() {
            seen.accesses.extend(Shape::list(self.arena, &sheet.shapes).map(Shape::entry));
        }
        for sums in flows.into_iter().flatten().filter_map(|flow| self.arena.follow(&flow.sums)) {
            sums.entries().for_each(|(counter, sum)| self.absorb(record, counter, sum));
        }
        self.cells(sheet).for_each(|(counter, value)| self.absorb(record, counter, value));

        let synced = if layer.syncs_are_writes() { Counter::F_WRITE_TIME } else { Counter::F_META_TIME };
        record.add(synced, record.get(Counter::F_SYNC_TIME));
    }

    fn add_flow(self, record: &mut Record, direction: Direction, flow: &Flow) {
        let consecutive = if record.layer.is_lowest() { flow.calls_except(&flow.jumps) } else { 0 };
        let buffered = if record.layer == Layer::Stdio { flow.calls_except(&flow.timed_calls) } else { 0 };
        record.set_all([
            (direction.calls(), flow.calls.get()),
            (direction.bytes(), flow.bytes.get()),
            (direction.time(), self.nanos(flow.ticks.get())),
            (direction.start(), self.timestamp(flow.start.get())),
            (direction.end(), self.timestamp(flow.end.get())),
            (direction.max_time(), self.nanos(flow.max_ticks.get())),
            (direction.max_time_size(), flow.max_ticks_size.get()),
            (direction.max_byte(), flow.max_end.get().max(1) - 1),
            (direction.consecutive(), consecutive),
            (direction.sequential(), consecutive.wrapping_add(flow.strided.get())),
            (direction.buffered(), buffered),
        ]);
    }

    fn add_sizes(self, record: &mut Record, direction: Direction, flow: &Flow, seen: &mut Vec<Tallied>) {
        let (bins, first) = (direction.sizes(), seen.len());
        let mut add = |(bytes, count)| {
            record.add(bins.at(size_bin(bytes)), count);
            seen.push(tallied((bytes, count)));
        };
        flow.sizes.entries().for_each(&mut add);
        self.arena.follow(&flow.backlog).inspect(|backlog| backlog.sizes().for_each(add));
        if let Some(tally) = self.arena.follow(&flow.size_tally) {
            bins.iter().zip(&tally.bins).for_each(|(bin, count)| record.add(bin, count.get()));
            self.add_tally(tally, seen);
        }
        // Arrays are tallied by shape instead.
        if matches!(record.layer, Layer::H5d | Layer::PnetcdfVar) {
            seen.truncate(first);
        }
    }

    fn add_latencies(self, record: &mut Record, direction: Direction, flow: &Flow) {
        let (bins, mut unplaced) = (direction.latencies(), flow.timed_calls.get());
        let mut place = |bin, calls: &Word| {
            let calls = calls.get();
            if let Some(bin) = bins.iter().nth(bin) {
                record.add(bin, calls);
                unplaced = unplaced.saturating_sub(calls);
            }
        };
        place(1, &flow.second_latency);
        place(flow.slow_bin.load(Relaxed).into(), &flow.slow_calls);
        if let Some(latencies) = self.arena.follow(&flow.latencies) {
            latencies.bins.iter().enumerate().for_each(|(bin, calls)| place(bin, calls));
        }
        record.add(bins.at(0), unplaced.max(0));
    }

    fn add_strides(self, flow: &Flow, seen: &mut Vec<Tallied>) {
        flow.strides.entries().for_each(|stride| seen.push(tallied(stride)));
        self.arena.follow(&flow.backlog).inspect(|backlog| seen.extend(backlog.strides().map(tallied)));
        self.arena.follow(&flow.stride_tally).inspect(|tally| self.add_tally(tally, seen));
    }

    #[inline(never)]
    fn add_tally(self, tally: &Tally, seen: &mut Vec<Tallied>) {
        seen.extend(tally.entries(self.arena.follow(&tally.crowd)).map(tallied));
    }

    fn cells(self, sheet: &Sheet) -> impl Iterator<Item = (Counter, i64)> {
        let first = self.arena.follow(&sheet.cells);
        let blocks = successors(first, move |cells| self.arena.follow(&cells.next)).take(MAX_CELL_BLOCKS);
        let cells = blocks.flat_map(|cells| cells.counters.iter().zip(&cells.values));
        cells.map(|(number, value)| (Counter(number.load(Relaxed) as u16), value.get()))
    }

    fn absorb(self, record: &mut Record, counter: Counter, value: i64) {
        match counter.definition().filter(|row| row.layers.contains(record.layer)).map(|row| row.unit) {
            Some(Unit::Nanos) => record.absorb(counter, self.nanos(value)),
            Some(Unit::Timestamp) => record.absorb(counter, self.timestamp(value)),
            Some(_) => record.absorb(counter, value),
            None => {}
        }
    }

    /// The process's heatmap of each layer that moved bytes.
    pub fn heatmaps(self) -> Vec<Heatmap> {
        let mut parts: Vec<Heatmap> = Vec::new();
        for (layer, heat) in self.own_lanes().flat_map(|lane| Layer::ALL.into_iter().zip(&lane.heat)) {
            let Some(heat) = self.arena.follow(heat) else { continue };
            let bin_nanos = FINEST_BIN_NANOS << heat.doublings.get().clamp(0, 32);
            let [read, written] = [0, 1].map(|side| heat.bins.iter().map(|bin| bin[side].get()).collect());
            add_heat(&mut parts, Heatmap { layer, start: self.start(), bin_nanos, read, written });
        }
        // Bytes that a buffer served after the last timed call belong to that call's time.
        let sheets = parts.iter().any(|part| part.layer == Layer::Stdio).then(|| self.arena.all::<Sheet>());
        for (_, sheet, _) in
            sheets.into_iter().flatten().filter(|(_, s, _)| s.layer.load(Relaxed) == Layer::Stdio as u8)
        {
            for (direction, flow) in Direction::BOTH.into_iter().zip(&sheet.flows) {
                let Some(flow) = self.arena.follow(flow) else { continue };
                let bytes = flow.bytes.get().saturating_sub(flow.heated.get());
                let since = self.timestamp(flow.end.get()).saturating_sub(self.start()).clamp(0, 1 << 60);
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
        let stdio = all.iter_mut().find(|heatmap| heatmap.layer == Layer::Stdio);
        let wider = stdio.as_ref().map_or(FINEST_BIN_NANOS, |heatmap| heatmap.bin_nanos * 2);
        let bin = stdio.and_then(|heatmap| {
            let bins = if direction == Direction::Read { &mut heatmap.read } else { &mut heatmap.written };
            bins.get_mut((since / heatmap.bin_nanos) as usize)
        });
        match bin {
            Some(bin) => return *bin = bin.saturating_add(bytes),
            None => add_heat(all, Heatmap::grid(Layer::Stdio, start, wider, BINS)),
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

    use super::super::{Access, Memory, Options, Place, Span, State, Writer};
    use super::*;
    use crate::Kind;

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
        const SIZES: i64 = 500;
        let (memory, nanos_per_tick) = (1 << 20, || 1.0);
        let options =
            Options { id: 1, memory, page_size: 4096, trace: false, origin: (0, 0), nanos_per_tick };
        let state = Box::leak(Box::new(State::new(&(), options).unwrap()));
        let writer = Writer::new(state, 1);
        let file = writer.file(b"/data", 0, || Some(Kind::File)).unwrap();
        let (span, place) = (Some(Span { start: 1, end: 2 }), Some(Place { offset: 0, buffer: 0 }));
        for bytes in (0..2 * SIZES).map(|call| 1 + call % SIZES) {
            writer.entry(file, Layer::Posix, false).data(Access {
                direction: Direction::Read,
                bytes,
                span,
                place,
            });
        }
        let first = file.sheets.get().unwrap();
        state.arena.get(first).unwrap().next.set(first);

        let mut visits = 0;
        state.view().records(Rank::One(0), |_, _| visits += 1, |_| {});
        assert!((2..=state.arena.words() / SIZES as usize + 1).contains(&visits), "{visits}");
    }
}

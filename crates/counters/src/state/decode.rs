//! Turns the sheets of a state into records, merging those of a file's threads.

use std::iter::successors;
use std::sync::atomic::Ordering::Relaxed;

use super::flow::{Flow, MEMORY_ALIGNMENT};
use super::heat::{BINS, FINEST_BIN_NANOS};
use super::layout::{File, Sheet, VITAL};
use super::plain::Word;
use super::shape::Shape;
use super::sums::Sums;
use super::tally::Tally;
use super::{CONDENSED, View};
use crate::{Counter, Direction, Heatmap, Kind, Layer, NOT_MEASURED, Rank, Record, Tallied, Unit, size_bin};

/// Each counter of the schema needs at most one cell.
const MAX_CELL_BLOCKS: usize = 128;

/// One layer's record of a file, while its threads are being merged.
struct Gathered {
    record: Record,
    sheets: usize,
}

/// The sizes and strides that a file's threads saw, by layer. The four most frequent are chosen from all at once.
#[derive(Default)]
struct Seen {
    accesses: [Vec<Tallied>; Layer::ALL.len()],
    strides: [Vec<Tallied>; Layer::ALL.len()],
}

impl<'a> View<'a> {
    /// Gives `whole` each record, and before that `part` each thread's share of it, with the thread's number.
    pub fn records(self, rank: Rank, mut part: impl FnMut(u32, &Record), mut whole: impl FnMut(Record)) {
        let (mut seen, mut gathered) = (Seen::default(), Vec::<Gathered>::new());
        // In a corrupt state, lists could be circular or shared among files.
        let mut budget = self.arena.room_for::<Sheet>();
        for (file, name) in self.files() {
            let sheets = successors(self.arena.follow(&file.sheets), |sheet| self.arena.follow(&sheet.next));
            for sheet in sheets.take_while(|_| budget.checked_sub(1).map(|left| budget = left).is_some()) {
                let Some(layer) = Layer::from_number(sheet.layer.load(Relaxed)) else { continue };
                let record = self.sheet_record(named(file, name, layer, rank), file, sheet, &mut seen);
                part(self.lane_number(sheet.lane.load(Relaxed)), &record);
                gather(&mut gathered, record);
            }
            if name == CONDENSED {
                self.overflow(|layer| named(file, name, layer, rank))
                    .for_each(|record| gather(&mut gathered, record));
            }
            gathered.drain(..).for_each(|gathered| whole(gathered.finish(&mut seen)));
        }
    }

    fn overflow(self, named: impl Fn(Layer) -> Record) -> impl Iterator<Item = Record> {
        let layers = Layer::ALL.into_iter().zip(&self.header.overflow);
        layers.filter(|(_, counts)| counts.iter().any(|count| count.get() != 0)).map(
            move |(layer, counts)| {
                let mut record = named(layer);
                VITAL.into_iter().zip(counts).for_each(|(counter, count)| record.set(counter, count.get()));
                record
            },
        )
    }

    fn sheet_record(self, mut record: Record, file: &File, sheet: &Sheet, seen: &mut Seen) -> Record {
        let layer = record.layer;
        let flows = sheet.flows.each_ref().map(|flow| self.arena.follow(flow));
        let both = |word: fn(&Flow) -> &Word| {
            flows.iter().flatten().map(|flow| word(flow).get()).fold(0, i64::wrapping_add)
        };
        record.reserve(32);
        record.set(Counter::OPENS, sheet.opens.get());
        record.set(Counter::CLOSES, sheet.closes.get());
        record.set(Counter::META_CALLS, sheet.meta_calls.get());
        record.set(Counter::F_META_TIME, self.nanos(sheet.meta_ticks.get()));
        record.set(Counter::F_OPEN_START_TIMESTAMP, self.timestamp(sheet.open_start.get()));
        record.set(Counter::F_OPEN_END_TIMESTAMP, self.timestamp(sheet.open_end.get()));
        record.set(Counter::F_CLOSE_START_TIMESTAMP, self.timestamp(sheet.close_start.get()));
        record.set(Counter::F_CLOSE_END_TIMESTAMP, self.timestamp(sheet.close_end.get()));
        record.set(Counter::MODE, sheet.mode.load(Relaxed).into());
        record.set(Counter::STATS, sheet.stats.get());
        record.set(Counter::RW_SWITCHES, sheet.switches.get());
        if layer.is_lowest() {
            record.set(Counter::MEM_NOT_ALIGNED, both(|flow| &flow.memory_unaligned));
            record.set(Counter::MEM_ALIGNMENT, MEMORY_ALIGNMENT as i64);
            record.set(Counter::FILE_NOT_ALIGNED, both(|flow| &flow.file_unaligned));
            record.set(Counter::FILE_ALIGNMENT, file.alignment().unwrap_or(NOT_MEASURED));
        }
        for (direction, flow) in Direction::BOTH.into_iter().zip(flows) {
            flow.inspect(|flow| self.add_flow(&mut record, direction, flow, seen));
        }
        seen.accesses[layer as usize].extend(Shape::list(self.arena, &sheet.shapes).map(Shape::entry));
        let sums = flows.iter().flatten().filter_map(|flow| self.arena.follow(&flow.sums));
        for (counter, value) in self.cells(sheet).chain(sums.flat_map(Sums::entries)) {
            self.absorb(&mut record, counter, value);
        }

        let synced = if layer.syncs_are_writes() { Counter::F_WRITE_TIME } else { Counter::F_META_TIME };
        record.add(synced, record.get(Counter::F_SYNC_TIME));
        record
    }

    fn add_flow(self, record: &mut Record, direction: Direction, flow: &Flow, seen: &mut Seen) {
        let layer = record.layer;
        record.set(direction.calls(), flow.calls.get());
        record.set(direction.bytes(), flow.bytes.get());
        record.set(direction.time(), self.nanos(flow.ticks.get()));
        record.set(direction.start(), self.timestamp(flow.start.get()));
        record.set(direction.end(), self.timestamp(flow.end.get()));
        record.set(direction.max_time(), self.nanos(flow.max_ticks.get()));
        record.set(direction.max_time_size(), flow.max_ticks_size.get());
        record.set(direction.max_byte(), flow.max_end.get().max(1) - 1);
        record.set(direction.consecutive(), flow.consecutive.get());
        record.set(direction.sequential(), flow.consecutive.get().wrapping_add(flow.strided.get()));
        if layer == Layer::Stdio {
            record.set(direction.buffered(), flow.calls.get().saturating_sub(flow.timed_calls.get()).max(0));
        }

        let sizes = self.arena.follow(&flow.size_tally);
        for (bin, count) in direction.sizes().iter().zip(sizes.iter().flat_map(|tally| &tally.bins)) {
            record.add(bin, count.get());
        }
        let waiting = || self.arena.follow(&flow.backlog).into_iter().flat_map(|backlog| backlog.waiting());
        let once = |value| Tallied { value, count: 1, ..Tallied::default() };
        let recent_sizes = || flow.sizes.entries().chain(waiting().map(|(bytes, _)| once(bytes)));
        for recent in recent_sizes() {
            record.add(direction.sizes().at(size_bin(recent.value)), recent.count);
        }
        let mut unplaced = flow.timed_calls.get();
        let latencies = self.arena.follow(&flow.latencies);
        for (bin, count) in direction.latencies().iter().zip(latencies.iter().flat_map(|all| &all.bins)) {
            record.add(bin, count.get());
            unplaced = unplaced.saturating_sub(count.get());
        }
        if let Some(bin) = direction.latencies().iter().nth(flow.first_latency.load(Relaxed).into()) {
            record.add(bin, unplaced.max(0));
        }

        // Arrays are tallied by shape instead.
        if !matches!(layer, Layer::H5d | Layer::PnetcdfVar) {
            let tallied = sizes.into_iter().flat_map(|tally| self.tallied(tally));
            seen.accesses[layer as usize].extend(recent_sizes().chain(tallied));
        }
        let tallied = self.arena.follow(&flow.stride_tally).into_iter().flat_map(|tally| self.tallied(tally));
        seen.strides[layer as usize].extend(flow.strides.entries().chain(tallied));
        seen.strides[layer as usize].extend(waiting().filter(|&(_, gap)| gap > 0).map(|(_, gap)| once(gap)));
    }

    fn tallied(self, tally: &'a Tally) -> impl Iterator<Item = Tallied> {
        let has_crowds = self.header.version.load(Relaxed) >= 2;
        tally.entries(self.arena.follow(&tally.crowd).filter(|_| has_crowds))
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

fn named(file: &File, name: &[u8], layer: Layer, rank: Rank) -> Record {
    let member = name.len().checked_sub(file.member_len.load(Relaxed) as usize).filter(|&at| at < name.len());
    let mut record = match member {
        Some(colon) => Record::of_member(layer, rank, &name[..colon], &name[colon + 1..]),
        None => Record::new(layer, rank, name),
    };
    record.kind = file.kind();
    record
}

fn gather(gathered: &mut Vec<Gathered>, record: Record) {
    match gathered.iter_mut().find(|earlier| earlier.record.layer == record.layer) {
        Some(earlier) => {
            earlier.record.merge(&record);
            earlier.sheets += 1;
        }
        None => gathered.push(Gathered { record, sheets: 1 }),
    }
}

impl Gathered {
    fn finish(self, seen: &mut Seen) -> Record {
        let Self { mut record, sheets } = self;
        let layer = record.layer as usize;
        record.set_accesses(&mut seen.accesses[layer]);
        record.set_strides(&mut seen.strides[layer]);
        seen.accesses[layer].clear();
        seen.strides[layer].clear();
        if sheets > 1 && record.kind != Kind::Condensed {
            // Calls of several threads overlap. Together they took no longer than from the first to the last.
            for direction in Direction::BOTH {
                let syncs = direction.pick(0, record.get(Counter::F_SYNC_TIME));
                let span = record.get(direction.end()).saturating_sub(record.get(direction.start()));
                record.set(
                    direction.time(),
                    record.get(direction.time()).min(span.max(0).saturating_add(syncs)),
                );
            }
        }
        record
    }
}

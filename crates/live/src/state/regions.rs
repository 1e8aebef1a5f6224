//! The regions that the program names: a tree that all threads share, and each thread's place in it.
//!
//! A call counts for its thread's innermost region and those around it. A thread that is in none works for the region
//! that the first thread is in, as the threads of a parallel loop or a pool do.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::iter::successors;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use iotrace_counters::{Direction, Kind, Text};
use iotrace_logfmt::{Region, Visit};

use super::arena::Arena;
use super::layout::{File, RegionCounters};
use super::plain::{Link, Plain, Word, plain};
use super::{Entry, Priority, View, Writer};

const MOST_REGIONS: u32 = 1024;
const MOST_VISITS: u32 = 200_000;
const DEEPEST: usize = 16;
const LONGEST_NAME: usize = 200;

plain! {
    18 => struct RegionVisit {
        region: AtomicU32,
        thread: AtomicU32,
        /// The thread's visit that this one lies in.
        outer: AtomicU32,
        start: Word,
        /// 0 while it lasts.
        end: Word,
    }
}

/// Offsets in the arena are 0 for none. Relaxed, but for `first_threads`, which publishes a region to other threads.
#[derive(Default)]
pub(super) struct SharedRegions {
    first_threads: AtomicU32,
    /// No call looks for its region until one has been made.
    made: AtomicU32,
    visits: AtomicU32,
}

#[derive(Default)]
pub(super) struct ThreadRegions {
    innermost: Cell<u32>,
    visit: Cell<u32>,
    /// How many regions that there was no room for lie within `innermost`.
    unkept: Cell<u32>,
}

impl ThreadRegions {
    pub(super) fn clear(&self) {
        [&self.innermost, &self.visit, &self.unkept].into_iter().for_each(|cell| cell.set(0));
    }
}

fn at<'a, T: Plain>(arena: &Arena<'a>, offset: u32) -> Option<&'a T> {
    (offset != 0).then(|| arena.get(Link::at(offset)))?
}

/// The region at `offset`, and those around it.
fn outwards<'a>(arena: &Arena<'a>, offset: u32) -> impl Iterator<Item = (u32, &'a RegionCounters)> {
    let with_counters = move |offset| Some((offset, at::<RegionCounters>(arena, offset)?));
    successors(with_counters(offset), move |(_, region)| with_counters(region.parent.load(Relaxed)))
        .take(DEEPEST)
}

fn name_of<'a>(arena: &Arena<'a>, (offset, region): (u32, &RegionCounters)) -> &'a [u8] {
    let len = LONGEST_NAME.min(region.name_len.load(Acquire) as usize);
    arena.settled_tail(Link::<RegionCounters>::at(offset), len).unwrap_or_default()
}

impl Writer {
    pub fn begin_region(&self, name: &[u8], now: i64) {
        let own = &self.regions;
        let found = (own.unkept.get() == 0).then(|| self.inner_region(&name[..name.len().min(LONGEST_NAME)]));
        let Some((link, region)) = found.flatten() else { return own.unkept.set(own.unkept.get() + 1) };
        region.entries.add_shared(1);
        region.open.add_shared(1);
        region.ticks.add_shared(self.state.options.origin.0 - now);
        self.move_to_region(link.offset());
        if self.traces() {
            self.begin_visit(now);
        }
    }

    /// Does nothing outside of a region.
    pub fn end_region(&self, now: i64) {
        let (own, arena) = (&self.regions, &self.state.arena);
        if own.unkept.get() > 0 {
            return own.unkept.set(own.unkept.get() - 1);
        }
        let Some(region) = at::<RegionCounters>(arena, own.innermost.get()) else { return };
        region.ticks.add_shared(now - self.state.options.origin.0);
        region.open.add_shared(-1);
        let visit = at::<RegionVisit>(arena, own.visit.get());
        if let Some(visit) = visit.filter(|visit| visit.region.load(Relaxed) == own.innermost.get()) {
            visit.end.set(now);
            own.visit.set(visit.outer.load(Relaxed));
        }
        self.move_to_region(region.parent.load(Relaxed));
    }

    fn move_to_region(&self, offset: u32) {
        self.regions.innermost.set(offset);
        if self.thread.number.load(Relaxed) == 0 {
            self.state.regions.first_threads.store(offset, Release);
        }
    }

    /// The region of that name within the thread's innermost, which is made if it is new.
    fn inner_region(&self, name: &[u8]) -> Option<(Link<RegionCounters>, &'static RegionCounters)> {
        let (state, parent) = (self.state, self.regions.innermost.get());
        let arena = &state.arena;
        let mut last =
            at::<RegionCounters>(arena, parent).map_or(&state.header.regions, |outer| &outer.child);
        let mut fresh = None;
        loop {
            while let Some(link) = last.get() {
                let region = arena.get(link)?;
                if name_of(arena, (link.offset(), region)) == name {
                    return Some((link, region));
                }
                last = &region.sibling;
            }
            let (link, region) = fresh.or_else(|| self.new_region(parent, name))?;
            if last.set_if_empty(link) {
                return Some((link, region));
            }
            fresh = Some((link, region));
        }
    }

    fn new_region(
        &self,
        parent: u32,
        name: &[u8],
    ) -> Option<(Link<RegionCounters>, &'static RegionCounters)> {
        let (state, words) = (self.state, RegionCounters::WORDS + name.len().div_ceil(8));
        if outwards(&state.arena, parent).count() == DEEPEST || !take_one(&state.regions.made, MOST_REGIONS) {
            return None;
        }
        let (link, region) =
            state.arena.claim::<RegionCounters>(state.reserve(words, Priority::Detail)?, words)?;
        state.arena.fill_tail(link, name)?;
        region.parent.store(parent, Relaxed);
        region.name_len.store(name.len() as u32, Release);
        Some((link, region))
    }

    fn begin_visit(&self, now: i64) -> Option<()> {
        let state = self.state;
        take_one(&state.regions.visits, MOST_VISITS).then_some(())?;
        let room = state.reserve(RegionVisit::WORDS, Priority::Trace)?;
        let (link, visit) = state.arena.claim::<RegionVisit>(room, RegionVisit::WORDS)?;
        visit.thread.store(self.thread.number.load(Relaxed), Relaxed);
        visit.outer.store(self.regions.visit.replace(link.offset()), Relaxed);
        visit.start.set(now);
        visit.region.store(self.regions.innermost.get(), Relaxed);
        Some(())
    }
}

fn take_one(taken: &AtomicU32, most: u32) -> bool {
    taken.fetch_update(Relaxed, Relaxed, |taken| (taken < most).then_some(taken + 1)).is_ok()
}

impl Entry<'_> {
    /// `moved` is a direction, with its calls and bytes.
    #[inline(always)]
    pub(super) fn count_in_region(self, ticks: i64, moved: Option<(Direction, i64, i64)>) {
        if self.writer.state.regions.made.load(Relaxed) != 0 {
            let ticks = if self.is_nested { 0 } else { ticks };
            self.writer.add_to_regions(
                self.cached.file.get(),
                ticks,
                moved.filter(|_| self.layer.is_lowest()),
            );
        }
    }
}

impl Writer {
    #[cold]
    #[inline(never)]
    fn add_to_regions(&self, file: &File, ticks: i64, moved: Option<(Direction, i64, i64)>) {
        let state = self.state;
        let innermost = match self.regions.innermost.get() {
            _ if file.kind() == Kind::Runtime => 0,
            0 => state.regions.first_threads.load(Acquire),
            own => own,
        };
        for (_, region) in outwards(&state.arena, innermost) {
            region.io_ticks.add_shared(ticks);
            if let Some((direction, calls, bytes)) = moved {
                region.calls[direction as usize].add_shared(calls);
                region.bytes[direction as usize].add_shared(bytes);
            }
        }
    }
}

impl View<'_> {
    /// A region that is still open lasts until `end`, in Unix time.
    pub fn regions(self, end: i64) -> Vec<Region> {
        let mut regions = BTreeMap::new();
        for (link, counters, _) in
            self.arena.all::<RegionCounters>().filter(|found| found.1.entries.get() > 0)
        {
            let mut path: Vec<Text> =
                outwards(self.arena, link.offset()).map(|outer| name_of(self.arena, outer).into()).collect();
            path.reverse();
            let still_open = counters.open.get().saturating_mul(end.saturating_sub(self.start()));
            let io_nanos = self.nanos(counters.io_ticks.get());
            let region = Region {
                path,
                entries: counters.entries.get(),
                nanos: self.nanos(counters.ticks.get()).saturating_add(still_open).max(0),
                io_nanos,
                calls: counters.calls.each_ref().map(Word::get),
                bytes: counters.bytes.each_ref().map(Word::get),
                visits: Vec::new(),
            };
            regions.insert(link.offset(), region);
        }
        for (_, visit, _) in self.arena.all::<RegionVisit>() {
            let (thread, start) = (visit.thread.load(Relaxed), self.timestamp(visit.start.get()));
            let end = if visit.end.get() == 0 { end.max(start) } else { self.timestamp(visit.end.get()) };
            if let Some(region) = regions.get_mut(&visit.region.load(Relaxed)) {
                region.visits.push(Visit { thread, start, end });
            }
        }
        regions.into_values().collect()
    }
}

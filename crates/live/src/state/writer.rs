//! One thread's way into the state: its own counters, its share of memory, and its caches.

use std::cell::{Cell, LazyCell};
use std::sync::atomic::Ordering::Relaxed;

use iotrace_counters::{Activity, Direction, Kind, Layer, Record};

use super::heat::Cursor;
use super::layout::{File, ThreadCounters};
use super::lookup_cache::{CACHE_LEN, CachedLookup};
use super::plain::{Link, LinkCell, Plain};
use super::regions::ThreadRegions;
use super::sampling::Countdown;
use super::sparse::SumCache;
use super::trace_writer::TraceWriter;
use super::untracked::UntrackedCounts;
use super::{Priority, Span, State};

/// A writer takes memory in portions that grow from the first size to the second, in words.
const PORTIONS: (usize, usize) = (128, 1024);

/// Only one call at a time may use a writer: a signal handler that interrupts it needs another. A handler may also
/// jump out of it at any instruction, so each cell is one word, or is guarded by one.
pub struct Writer {
    pub(super) thread: &'static ThreadCounters,
    /// It has noted that the process is worth a log.
    pub(super) knows_active: Cell<bool>,
    pub(super) countdown: Countdown,
    pub(super) heat: [Cursor; Layer::BUILT_IN.len()],
    pub(super) state: &'static State,
    /// `None` if `thread` is the spare that writers share, which has no counters of files.
    pub(super) thread_link: Option<Link<ThreadCounters>>,
    /// The writer's free memory: its offset, and above those 32 bits its length.
    portion: Cell<u64>,
    next_portion: Cell<usize>,
    files_made: Cell<u8>,
    /// The last name that was looked up had no file.
    met_new_name: Cell<bool>,
    /// What [`hold_back_directions`](Self::hold_back_directions) has not told the state yet.
    directions_held_back: Cell<i8>,
    pub(super) regions: ThreadRegions,
    pub(super) trace_writer: TraceWriter,
    pub(super) cache: [CachedLookup; CACHE_LEN],
    pub(super) sums: SumCache,
}

impl Writer {
    pub fn new(state: &'static State, tid: u32) -> Self {
        let own = state
            .reserve(ThreadCounters::WORDS, Priority::Essential)
            .and_then(|room| state.arena.claim(room, ThreadCounters::WORDS));
        let writer = Self {
            state,
            thread: own.map_or(&state.header.spare_thread, |(_, thread)| thread),
            thread_link: own.map(|(link, _)| link),
            portion: Cell::default(),
            next_portion: Cell::new(PORTIONS.0),
            files_made: Cell::new(state.header.writers.get().wrapping_mul(13) as u8),
            met_new_name: Cell::new(false),
            directions_held_back: Cell::new(0),
            heat: Default::default(),
            cache: Default::default(),
            sums: SumCache::new(),
            knows_active: Cell::new(false),
            countdown: Countdown::new(state, tid),
            regions: ThreadRegions::default(),
            trace_writer: TraceWriter::default(),
        };
        writer.thread.number.store(state.header.writers.add_shared(1) as u32, Relaxed);
        writer.hand_to(tid);
        writer
    }

    /// Passes the writer on to a new thread, after the previous one has ended.
    pub fn hand_to(&self, tid: u32) {
        self.thread.tid.store(tid, Relaxed);
        self.thread.threads.add(1);
        self.regions.clear();
        self.thread.current.iter().for_each(|current| current.start.set(0));
    }

    /// Marks this as a second writer of `first`'s thread, for its signal handlers.
    pub fn assist(&self, first: &Writer) {
        self.thread.number.store(first.thread.number.load(Relaxed), Relaxed);
        self.thread.threads.set(0);
    }

    #[inline]
    pub fn state(&self) -> &'static State {
        self.state
    }

    /// Whether each call is recorded, and so must be timed.
    #[inline]
    pub fn traces(&self) -> bool {
        self.state.options.trace
    }

    /// The file or dataset of that name, or `<condensed>` if there is no room for it. The last `member_len`
    /// bytes of a dataset's name are not its file's. `kind` matters only if the name is new, and may decline.
    #[inline]
    pub fn file(
        &self,
        name: &[u8],
        member_len: u32,
        kind: impl FnOnce() -> Option<Kind>,
    ) -> Option<&'static File> {
        let (state, id, mut declined) = (self.state, Record::id_of(name), false);
        let kind = LazyCell::new(kind);
        // One new name tends to follow another. Its slot of the index is in no cache, so that wait is put to use.
        if self.met_new_name.take() {
            state.index.prefetch(id);
            LazyCell::force(&kind);
        }
        let create = || {
            self.met_new_name.set(true);
            declined = kind.is_none();
            let (kind, room) = ((*kind)?, self.room(File::words(name.len()), Priority::NewFile)?);
            let (link, file) =
                File::create(&state.arena, room, state.options.id, (id, name), member_len, kind)?;
            file.serial.store(self.files_made.replace(self.files_made.get().wrapping_add(1)), Relaxed);
            Some(link)
        };
        state.intern(id, create).or_else(|| (!declined).then(|| self.condensed()))
    }

    pub(super) fn condensed(&self) -> &'static File {
        self.state.header.full.set_once(1);
        self.state.condensed
    }

    /// Shows a call as in progress. `subject` is a file's id, or for [`Activity::Path`] the path's address.
    #[inline(always)]
    pub fn begin(&self, layer: Layer, activity: Activity, subject: u64, start: i64) {
        let current = &self.thread.current[usize::from(!layer.is_lowest())];
        current.subject.set(subject as i64);
        current.what.set((activity as i64) << 8 | layer.number() as i64);
        current.start.set(start);
    }

    #[inline(always)]
    pub fn end(&self, layer: Layer) {
        self.thread.current[usize::from(!layer.is_lowest())].start.set(0);
    }

    pub fn untracked(&self) -> &'static UntrackedCounts {
        &self.thread.untracked
    }

    #[inline(always)]
    pub(super) fn latency_bin(&self, ticks: i64) -> usize {
        // Calls that the page cache serves straddle the first edge, so a branch on it would often miss.
        let [first, later @ ..] = &self.state.latency_edges;
        usize::from(ticks >= *first) + later.iter().take_while(|&&edge| ticks >= edge).count()
    }

    #[inline(always)]
    pub(super) fn heat(&self, layer: Layer, direction: Direction, bytes: i64, span: Span) {
        let cursor = &self.heat[layer.index()];
        if cursor.holds(span) {
            cursor.bin()[direction as usize].add(bytes);
        } else {
            self.heat_new_bin(layer, direction, bytes, span);
        }
    }

    #[cold]
    fn heat_new_bin(&self, layer: Layer, direction: Direction, bytes: i64, span: Span) {
        let state = self.state;
        // Being rare and regular, this is also the moment to refine the clock's rate for a reader after a kill.
        state.calibrate();
        let heat = self
            .thread_link
            .and_then(|_| self.part_for(&self.thread.heat[layer.index()], Priority::Essential));
        if let Some(heat) = heat {
            let grid = (state.options.origin.0, state.heat_bin_ticks);
            heat.add(direction, bytes, span, grid, &self.heat[layer.index()]);
        }
    }

    /// Keeps memory from new files for so many more `DirectionCounters`, or fewer, which known files may yet need.
    #[inline]
    pub(super) fn hold_back_directions(&self, directions: i8) {
        // In batches, since all threads share the sum.
        const BATCH: i8 = 16;
        let directions = self.directions_held_back.take() + directions;
        if directions.abs() < BATCH {
            self.directions_held_back.set(directions);
        } else {
            self.state.directions_held_back.fetch_add(directions.into(), Relaxed);
        }
    }

    /// What `link` leads to, allocated on first use.
    #[inline(always)]
    pub(super) fn part_for<T: Plain>(&self, link: &LinkCell<T>, priority: Priority) -> Option<&'static T> {
        match link.get() {
            Some(part) => self.state.arena.get(part),
            None => {
                let (part, body) = self.allocate(priority)?;
                link.set(part);
                Some(body)
            }
        }
    }

    #[inline(never)]
    pub(super) fn allocate<T: Plain>(&self, priority: Priority) -> Option<(Link<T>, &'static T)> {
        self.state.arena.claim(self.room(T::WORDS, priority)?, T::WORDS)
    }

    fn room(&self, words: usize, priority: Priority) -> Option<u32> {
        let state = self.state;
        let take_from = |start: u32, len: usize| {
            self.portion.set(u64::from(start + words as u32) | ((len - words) as u64) << 32);
            Some(start)
        };
        let (start, len) = (self.portion.get() as u32, (self.portion.get() >> 32) as usize);
        if words <= len {
            return take_from(start, len);
        }
        // A thread reserves memory in portions only while the cap is far away, since no limit applies within one.
        let portion = self.next_portion.get();
        if words <= portion / 2
            && state.header.full.get() == 0
            && let Some(start) = state.reserve(portion, Priority::NewFile)
        {
            self.next_portion.set((portion * 2).min(PORTIONS.1));
            return take_from(start, portion);
        }
        let room = state.reserve(words, priority);
        if room.is_none() {
            state.header.full.set_once(1);
        }
        room
    }
}

//! The live state: the only copy of a process's counters, in memory that may be a mapped file.
//!
//! It holds offsets rather than pointers and is valid at every instant, so another process can read it while
//! the job runs or after it was killed. Counting takes no lock, never allocates from a heap and never prints:
//! each thread has a [`Writer`], and nothing that one writer counts into is written by another.

mod arena;
mod decode;
mod direction;
mod entry;
mod first_access;
mod heat;
mod index;
mod layout;
mod lookup_cache;
mod mark;
mod plain;
mod regions;
mod sampling;
mod shape;
mod sparse;
mod stack_table;
mod thread_merge;
mod top_values;
mod trace_writer;
mod transfer;
mod untracked;
mod view;
mod writer;

use std::sync::atomic::{AtomicIsize, AtomicU64, AtomicUsize, Ordering::Relaxed};

use once_cell::race::OnceRef;

pub use arena::Memory;
pub use decode::Decoded;
pub use direction::{Access, Location};
pub use entry::{Entry, Moved};
pub use layout::{File, FileFlag};
pub use mark::while_unset;
pub use sampling::{Sample, Sampler};
pub use stack_table::{FrameNumber, StackTable};
pub use untracked::{Untracked, UntrackedCounts};
pub use view::{Image, StateError, ThreadView, View};
pub use writer::Writer;

use iotrace_counters::{Kind, LATENCY_EDGES, Record};

use self::arena::Arena;
use self::direction::DirectionCounters;
use self::index::Index;
use self::layout::{Blob, Header};
use self::plain::Link;
use self::regions::SharedRegions;

/// Marks a branch as rare, which moves its code out of the usual path.
#[cold]
#[inline]
pub fn rarely() {}

/// When a call started and ended, in clock ticks.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub start: i64,
    pub end: i64,
}

impl Span {
    /// Never negative, even if the thread moved between cores whose clocks disagree.
    #[inline]
    pub fn ticks(self) -> i64 {
        self.end.wrapping_sub(self.start).max(0)
    }
}

#[derive(Clone, Copy)]
pub struct Options {
    /// Unique among all states, and not 0.
    pub id: u64,
    /// The cap on the state's size in bytes, within [`State::MEMORY`].
    pub memory: usize,
    pub page_size: usize,
    pub trace: bool,
    /// One moment, as clock ticks and as Unix time in nanoseconds.
    pub origin: (i64, i64),
    /// The clock's rate as best known at the time of the call.
    pub nanos_per_tick: fn() -> f64,
    /// `None` takes no stacks.
    pub sampler: Option<&'static dyn Sampler>,
}

/// What memory is wanted for. The less it matters, the earlier it is refused.
#[derive(Clone, Copy, PartialEq)]
enum Priority {
    Trace,
    NewFile,
    /// More counters for a file that has a record.
    Detail,
    /// What keeps totals exact.
    Essential,
}

pub struct State {
    arena: Arena<'static>,
    memory: &'static dyn Memory,
    header: &'static Header,
    condensed: &'static File,
    index: Index,
    options: Options,
    latency_edges: [i64; LATENCY_EDGES.len()],
    heat_bin_ticks: i64,
    trace_bytes: AtomicU64,
    index_bytes: AtomicUsize,
    /// How many first accesses have no [`DirectionCounters`] yet.
    directions_held_back: AtomicIsize,
    regions: SharedRegions,
}

impl State {
    pub const MEMORY: std::ops::RangeInclusive<usize> = 256 << 10..=4 << 30;

    /// `None` if `memory` has no first segment to give.
    pub fn new(memory: &'static dyn Memory, options: Options) -> Option<Self> {
        let arena = Arena::empty(options.page_size);
        let header: &Header = arena.get(Link::at(arena.reserve(Header::WORDS, options.memory, memory)?))?;
        let room = arena.reserve(File::words(CONDENSED.len()), options.memory, memory)?;
        let named = (Record::id_of(CONDENSED), CONDENSED);
        let (_, condensed) = File::create(&arena, room, options.id, named, 0, Kind::Condensed)?;
        let rate = (options.nanos_per_tick)();
        header.start(&arena, options.origin, rate);
        Some(Self {
            arena,
            memory,
            header,
            condensed,
            index: Index::default(),
            options,
            latency_edges: LATENCY_EDGES.map(|nanos| (nanos as f64 / rate) as i64),
            heat_bin_ticks: ((heat::FINEST_BIN_NANOS as f64 / rate) as i64).max(1),
            trace_bytes: AtomicU64::new(0),
            index_bytes: AtomicUsize::new(0),
            directions_held_back: AtomicIsize::new(0),
            regions: SharedRegions::default(),
        })
    }

    /// Keeps a piece of description for the log. False if there is no room.
    pub fn keep(&self, label: u8, bytes: &[u8]) -> bool {
        let room = self.reserve(Blob::words(bytes.len()), Priority::Essential);
        room.and_then(|room| Blob::create(&self.arena, room, label, bytes)).is_some()
    }

    /// Notes that the process did something that is worth a log.
    #[inline]
    pub fn mark_active(&self) {
        if self.header.active.get() == 0 {
            self.header.active.set(1);
        }
    }

    /// The counts are in a log, and the state's file could not be removed.
    pub fn mark_inactive(&self) {
        self.header.active.set(0);
    }

    /// Returns whether the process is now worth a log.
    #[cold]
    fn count_lookup(&self) -> bool {
        const WORTH_A_LOG: i64 = 200;
        self.header.active.get() != 0 || self.header.lookups.add_shared(1) + 1 >= WORTH_A_LOG
    }

    /// Notes that calls went uncounted.
    pub fn mark_calls_lost(&self) {
        self.header.calls_lost.set(1);
    }

    pub fn view(&self) -> View<'_> {
        self.calibrate();
        View::new(&self.arena, self.header)
    }

    fn ticks_in(&self, nanos: f64) -> i64 {
        (nanos / f64::from_bits(self.header.nanos_per_tick.get() as u64)) as i64
    }

    fn calibrate(&self) {
        self.header.nanos_per_tick.set((self.options.nanos_per_tick)().to_bits() as i64);
    }

    /// The most that the state may hold for `need` still to be met.
    fn limit(&self, priority: Priority) -> usize {
        let cap = self.options.memory;
        let detail = cap - (cap / 8).min(4 << 20);
        let held_back = self.directions_held_back.load(Relaxed).max(0) as usize
            * Arena::reserved_bytes::<DirectionCounters>();
        let limit = match priority {
            Priority::Trace | Priority::NewFile => (detail - cap / 16).saturating_sub(held_back),
            Priority::Detail => detail,
            Priority::Essential => cap,
        };
        limit.saturating_sub(self.index_bytes.load(Relaxed))
    }

    fn reserve(&self, words: usize, priority: Priority) -> Option<u32> {
        // The trace may take half, so that it can't crowd the counters out.
        let bytes = words as u64 * 8;
        if priority == Priority::Trace
            && self.trace_bytes.fetch_add(bytes, Relaxed) >= self.options.memory as u64 / 2
        {
            return None;
        }
        self.arena.reserve(words, self.limit(priority), self.memory)
    }

    /// The file of that id, which `create` makes if it is new.
    #[inline]
    fn intern(&self, id: u64, create: impl FnOnce() -> Option<Link<File>>) -> Option<&'static File> {
        let file = |at| self.arena.get(Link::<File>::at(at));
        let is_it = |at| file(at).is_some_and(|file| file.id() == id);
        file(self.index.find_or_add(id, is_it, || create().map(Link::offset), &|words, table| {
            self.add_index_table(words, table)
        })?)
    }

    /// The index is not in the arena, but counts against the same cap.
    #[cold]
    fn add_index_table(&self, words: usize, table: &OnceRef<'static, AtomicU64>) {
        let is_wanted =
            || table.get().is_none() && self.arena.len() + words * 8 <= self.limit(Priority::NewFile);
        if !is_wanted() {
            return;
        }
        self.memory.one_at_a_time(&mut || {
            let memory = is_wanted().then(|| self.memory.scratch(words)).flatten();
            if let Some(first) = memory.and_then(|memory| memory.get(..words)?.first()) {
                self.index_bytes.fetch_add(words * 8, Relaxed);
                let _ = table.set(first);
            }
        });
    }
}

const CONDENSED: &[u8] = b"<condensed>";

//! What a state consists of. Times are in clock ticks. A change here needs a new [`VERSION`].

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU32, AtomicU64};

use iotrace_counters::{Counter, Direction, Kind, Layer};

use super::arena::{self, Arena};
use super::direction::DirectionCounters;
use super::first_access::FirstAccess;
use super::heat::Heat;
use super::plain::{Link, LinkCell, Plain, Word, plain};
use super::shape::Shape;
use super::untracked::UntrackedCounts;

pub(super) const MAGIC: u64 = u64::from_le_bytes(*b"iotstate");
pub(super) const VERSION: u32 = 7;

/// The counters that stay exact even when there is no memory for another record.
pub(super) const VITAL: [Counter; 5] =
    [Counter::OPENS, Counter::READS, Counter::WRITES, Counter::BYTES_READ, Counter::BYTES_WRITTEN];

plain! {
    /// The first allocation.
    1 => pub(super) struct Header {
        pub(super) magic: AtomicU64,
        pub(super) version: AtomicU32,
        pub(super) page_size: AtomicU32,
        pub(super) origin_ticks: Word,
        pub(super) origin_unix: Word,
        /// The bits of an `f64`.
        pub(super) nanos_per_tick: Word,
        pub(super) active: Word,
        pub(super) lookups: Word,
        pub(super) calls_lost: Word,
        /// Set when memory was refused.
        pub(super) full: Word,
        /// Set when a segment is in memory that dies with the process.
        pub(super) outgrew_file: Word,
        pub(super) writers: Word,
        /// [`VITAL`] counts, by layer, for which there were no [`FileCounters`]. All writers share these.
        pub(super) overflow: [[Word; VITAL.len()]; Layer::BUILT_IN.len()],
        /// The first of the outermost regions.
        pub(super) regions: LinkCell<RegionCounters>,
        /// Stands in for the counters of threads that there was no room for.
        pub(super) spare_thread: ThreadCounters,
    }
}

impl Header {
    pub(super) const WORDS: usize = <Self as Plain>::WORDS;

    pub(super) fn start(&self, arena: &Arena, (ticks, unix): (i64, i64), nanos_per_tick: f64) {
        arena.claim::<Self>(0, Self::WORDS);
        self.version.store(VERSION, Relaxed);
        self.page_size.store(arena.page_size() as u32, Relaxed);
        self.origin_ticks.set(ticks);
        self.origin_unix.set(unix);
        self.nanos_per_tick.set(nanos_per_tick.to_bits() as i64);
        // Release: a reader that sees the magic sees the rest.
        self.magic.store(MAGIC, Release);
    }
}

plain! {
    /// A call in progress.
    2 => pub(super) struct Current {
        /// 0 while there is none.
        pub(super) start: Word,
        /// A file's id, or for `Activity::Path` the path's address in the process.
        pub(super) subject: Word,
        /// The layer, and above its 8 bits the activity.
        pub(super) what: Word,
    }
}

plain! {
    /// One writer's own counters.
    3 => pub(super) struct ThreadCounters {
        pub(super) number: AtomicU32,
        pub(super) tid: AtomicU32,
        pub(super) threads: Word,
        /// In the lowest layers, and in those above.
        pub(super) current: [Current; 2],
        pub(super) untracked: UntrackedCounts,
        pub(super) dropped_events: Word,
        pub(super) heat: [LinkCell<Heat>; Layer::BUILT_IN.len()],
    }
}

plain! {
    /// A file or dataset, followed by its name.
    4 => pub struct File {
        /// Stored last: 0 until the rest is in place.
        id: AtomicU64,
        pub(super) state: AtomicU64,
        pub(super) counters: LinkCell<FileCounters>,
        name_len: AtomicU32,
        pub(super) member_len: AtomicU32,
        kind: AtomicU8,
        /// 1 more than the logarithm of the block size; 0 while it is unknown.
        alignment: AtomicU8,
        /// Counts the files that its writer made, to spread them over caches.
        pub(super) serial: AtomicU8,
        /// The bits of [`FileFlag`]s.
        flags: AtomicU8,
    }
}

/// What the library has found out about a file, and need not ask again.
#[derive(Clone, Copy)]
pub enum FileFlag {
    /// Any links in its name have been noted.
    LinksKnown = 1,
    OnLustre = 2,
    LayoutKnown = 4,
}

impl File {
    #[inline]
    pub fn has(&self, flag: FileFlag) -> bool {
        self.flags.load(Relaxed) & flag as u8 != 0
    }

    /// Of threads that race, one's flag may be lost. The question is then asked twice.
    #[inline]
    pub fn set(&self, flag: FileFlag) {
        self.flags.store(self.flags.load(Relaxed) | flag as u8, Relaxed);
    }

    pub(super) fn words(name_len: usize) -> usize {
        Self::WORDS + name_len.div_ceil(8)
    }

    pub(super) fn create(
        arena: &Arena<'static>,
        room: u32,
        state: u64,
        (id, name): (u64, &[u8]),
        member_len: u32,
        kind: Kind,
    ) -> Option<(Link<Self>, &'static Self)> {
        let (link, file) = arena.claim::<Self>(room, Self::words(name.len()))?;
        arena.fill_tail(link, name)?;
        file.state.store(state, Relaxed);
        file.name_len.store(name.len() as u32, Relaxed);
        file.member_len.store(member_len, Relaxed);
        file.kind.store(kind as u8, Relaxed);
        // Release: a reader that sees the id sees the name.
        file.id.store(id, Release);
        Some((link, file))
    }

    #[inline]
    pub fn id(&self) -> u64 {
        self.id.load(Acquire)
    }

    #[inline]
    #[allow(unsafe_code)]
    pub fn name(&self) -> &[u8] {
        // SAFETY: only `Writer` hands out a `File`, and only one that `create` has finished. Readers of
        // untrusted states use `checked_name`.
        unsafe { arena::tail_of(self, self.name_len.load(Relaxed) as usize) }
    }

    pub(super) fn checked_name<'a>(
        &self,
        arena: &Arena<'a>,
        link: Link<Self>,
        room: usize,
    ) -> Option<&'a [u8]> {
        let finished = self.id() != 0;
        let len = self.name_len.load(Relaxed) as usize;
        (finished && len <= room).then(|| arena.settled_tail(link, len))?
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        Kind::from_number(self.kind.load(Relaxed)).unwrap_or_default()
    }

    /// The block size of the file's file system, once known.
    #[inline]
    pub fn alignment(&self) -> Option<i64> {
        self.alignment.load(Relaxed).checked_sub(1).map(|log| 1 << (log % 63))
    }

    /// The bits that are clear in an aligned offset.
    #[inline]
    pub(super) fn unaligned_bits(&self) -> i64 {
        ((1_u64.wrapping_shl(self.alignment.load(Relaxed).into()) - 1) >> 1) as i64
    }

    /// Rounds down to a power of two.
    pub fn set_alignment(&self, bytes: i64) {
        self.alignment.store(bytes.max(1).ilog2() as u8 + 1, Relaxed);
    }
}

plain! {
    /// One writer's counters of one file in one layer. What most files need is here; the rest is linked.
    5 => pub(super) struct FileCounters {
        /// The file's counters of another writer or layer. Any writer may append its own.
        pub(super) next: LinkCell<FileCounters>,
        pub(super) thread: AtomicU32,
        pub(super) directions: [LinkCell<DirectionCounters>; 2],
        pub(super) sparse: LinkCell<SparseCounters>,
        pub(super) shapes: LinkCell<Shape>,
        pub(super) layer: AtomicU8,
        /// 1 more than the direction of the last access; 0 before the first.
        pub(super) direction: AtomicU8,
        /// 0 while `first` is free.
        pub(super) first_flags: AtomicU8,
        /// In POSIX, with the [flags](iotrace_counters::open_flags::split).
        pub(super) mode: AtomicU32,
        pub(super) opens: Word,
        pub(super) closes: Word,
        pub(super) meta_calls: Word,
        pub(super) meta_ticks: Word,
        pub(super) open_ticks: Word,
        pub(super) close_ticks: Word,
        pub(super) open_start: Word,
        pub(super) open_end: Word,
        pub(super) close_start: Word,
        pub(super) close_end: Word,
        pub(super) stats: Word,
        pub(super) switches: Word,
        pub(super) memory_unaligned: Word,
        pub(super) file_unaligned: Word,
        pub(super) first: FirstAccess,
    }
}

impl FileCounters {
    /// Notes the direction of an access.
    #[inline(always)]
    pub(super) fn count_switch(&self, direction: Direction) {
        let previous = self.direction.load(Relaxed);
        if previous != direction as u8 + 1 {
            self.switches.add((previous != 0).into());
            self.direction.store(direction as u8 + 1, Relaxed);
        }
    }
}

plain! {
    /// Any counters of the schema, by number.
    6 => pub(super) struct SparseCounters {
        pub(super) next: LinkCell<SparseCounters>,
        /// 0 marks a free cell.
        pub(super) counters: [AtomicU32; 5],
        pub(super) values: [Word; 5],
    }
}

plain! {
    /// Bytes that mean something to the log's writer.
    7 => pub(super) struct Blob {
        /// Stored last: 0 until the bytes are in place.
        pub(super) len: AtomicU32,
        pub(super) label: AtomicU8,
    }
}

impl Blob {
    pub(super) fn words(len: usize) -> usize {
        Self::WORDS + len.div_ceil(8)
    }

    pub(super) fn create(arena: &Arena, room: u32, label: u8, bytes: &[u8]) -> Option<()> {
        let (link, blob) = arena.claim::<Self>(room, Self::words(bytes.len()))?;
        arena.fill_tail(link, bytes)?;
        blob.label.store(label, Relaxed);
        blob.len.store(bytes.len() as u32, Release);
        Some(())
    }
}

plain! {
    /// A run of one writer's trace events, followed by their bytes.
    8 => pub(super) struct Events {
        pub(super) thread: AtomicU32,
        /// Release and acquire: this many bytes hold whole events.
        pub(super) len: AtomicU32,
    }
}

plain! {
    /// A region that the program named, followed by its name. All threads count into it.
    17 => pub(super) struct RegionCounters {
        /// The offset of the region around it; 0 for none.
        pub(super) parent: AtomicU32,
        pub(super) sibling: LinkCell<RegionCounters>,
        pub(super) child: LinkCell<RegionCounters>,
        pub(super) name_len: AtomicU32,
        pub(super) entries: Word,
        /// How many threads are inside.
        pub(super) open: Word,
        /// The times of all ends less those of all beginnings, counted from the state's origin.
        pub(super) ticks: Word,
        pub(super) io_ticks: Word,
        pub(super) calls: [Word; 2],
        pub(super) bytes: [Word; 2],
    }
}

//! Files that are mapped into memory. What moves through a mapping can't be seen, but its advice and its faults can.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering::Relaxed};

use iotrace_counters::{Activity, Counter, Layer};
use iotrace_live::state::{Entry, File};
use libc::{off_t, size_t};

use super::Opaque;
use super::call::Effect::{self, Change, Handle, Sync};
use super::call::{counted, on_descriptor_with};
use crate::process::recording::kernel_io;
use crate::process::{AtomicCountedAs, CountedAs, Descriptor, counting, fd_table};
use crate::sys::{ReturnValue, errno, wrap};

// Allocators make these calls on anonymous memory while they start, and hold their locks as they do.
wrap! {
    fn mmap | mmap64(address: Opaque, len: size_t, access: c_int, flags: c_int, fd: c_int, at: off_t) -> *mut c_void
        => |real| if flags & libc::MAP_ANONYMOUS != 0 { real() } else { map(fd, len, real) };
    fn munmap(address: Opaque, len: size_t) -> c_int => |real| {
        forget(address.addr(), len);
        real()
    };
    fn msync(address: Opaque, len: size_t, flags: c_int) -> c_int
        => |real| on_mapping(address.addr(), Sync(Counter::SYNCS), 0, real);
    fn madvise | posix_madvise(address: Opaque, len: size_t, advice: c_int) -> c_int => |real| match advice {
        libc::MADV_NORMAL..=libc::MADV_WILLNEED | libc::MADV_POPULATE_READ => {
            on_mapping(address.addr(), Handle(Counter::MAP_ADVISES), 1 << advice.min(libc::MADV_WILLNEED), real)
        }
        _ => real(),
    };
}

/// Relaxed throughout: threads that race can only count a call on the wrong file.
struct Mapping {
    start: AtomicUsize,
    /// 0 once it is unmapped.
    len: AtomicUsize,
    counted_as: AtomicCountedAs,
}

/// From this size on, a mapping's faults may be worth a finding, which then needs its site.
const LARGE_MAPPING: usize = 16 << 20;

/// The latest mappings of tracked files.
static MAPPINGS: [Mapping; 128] = [const {
    Mapping { start: AtomicUsize::new(0), len: AtomicUsize::new(0), counted_as: AtomicCountedAs::new() }
}; _];
static MAPPINGS_MADE: AtomicUsize = AtomicUsize::new(0);
/// The process's major faults when they were last shared out.
static FAULTS_SHARED: AtomicI64 = AtomicI64::new(0);

impl Mapping {
    /// Those that are still mapped, newest first.
    fn all() -> impl Iterator<Item = &'static Self> + Clone {
        let made = MAPPINGS_MADE.load(Relaxed);
        let newest_first = (made.saturating_sub(MAPPINGS.len())..made).rev();
        newest_first.map(|at| &MAPPINGS[at % MAPPINGS.len()]).filter(|mapping| mapping.len.load(Relaxed) != 0)
    }

    fn file(&self) -> Option<&'static File> {
        self.counted_as.load(Relaxed)?.file()
    }
}

fn map(fd: c_int, len: size_t, real: impl FnOnce() -> *mut c_void) -> *mut c_void {
    let error = |start| if start == libc::MAP_FAILED { errno::get() } else { 0 };
    let count = |_, _: &Descriptor, entry: Entry| {
        entry.count(Counter::MAPPED_BYTES, len as i64);
        if len >= LARGE_MAPPING {
            entry.note_mapping_stack();
        }
    };
    let start = on_descriptor_with(fd, Change(Counter::MMAPS), real, error, count);
    if let Some((_, file @ CountedAs::File(_))) = fd_table::known(fd).filter(|_| start != libc::MAP_FAILED) {
        share_out_faults();
        let mapping = &MAPPINGS[MAPPINGS_MADE.fetch_add(1, Relaxed) % MAPPINGS.len()];
        mapping.start.store(start.addr(), Relaxed);
        mapping.len.store(len, Relaxed);
        mapping.counted_as.store(Some(file), Relaxed);
    }
    start
}

fn forget(start: usize, len: usize) {
    let is_within = |mapping: &&Mapping| {
        let offset = mapping.start.load(Relaxed).wrapping_sub(start);
        offset < len && mapping.len.load(Relaxed) <= (len - offset).saturating_add(rustix::param::page_size())
    };
    for mapping in Mapping::all().filter(is_within) {
        share_out_faults();
        mapping.len.store(0, Relaxed);
    }
}

/// At the end of the process.
pub(super) fn count_last_faults() {
    if Mapping::all().next().is_some() {
        share_out_faults();
    }
}

/// The kernel counts faults by process. Those since the mappings last changed go to the mappings, by their lengths.
#[cold]
fn share_out_faults() {
    let faults = kernel_io::resources().major_faults;
    let new = faults - FAULTS_SHARED.swap(faults, Relaxed);
    if new > 0 {
        counting::with_slot(|slot| {
            let (total, mut before) =
                (Mapping::all().map(|mapping| mapping.len.load(Relaxed) as f64).sum::<f64>(), 0.0);
            let up_to = |len: f64| (new as f64 * len / total).round() as i64;
            for (file, len) in
                Mapping::all().filter_map(|mapping| Some((mapping.file()?, mapping.len.load(Relaxed) as f64)))
            {
                slot.entry(file, Layer::POSIX)
                    .count(Counter::MAJOR_FAULTS, up_to(before + len) - up_to(before));
                before += len;
            }
        });
    }
}

/// `advice` is a bit of [`Counter::MAP_ADVICE`], or 0.
fn on_mapping<R: ReturnValue>(address: usize, effect: Effect, advice: i64, real: impl FnOnce() -> R) -> R {
    let holds_it =
        |mapping: &&Mapping| address.wrapping_sub(mapping.start.load(Relaxed)) < mapping.len.load(Relaxed);
    let Some(file) = Mapping::all().find(holds_it).and_then(Mapping::file) else { return real() };
    let activity = if advice == 0 { Activity::Sync } else { Activity::Metadata };
    counted(Layer::POSIX, activity, file.id(), real, |slot, span, error| {
        let entry = slot.entry(file, Layer::POSIX);
        effect.count(entry, span, error);
        entry.count(Counter::MAP_ADVICE, if error == 0 { advice } else { 0 });
    })
}

//! Calls that sync, resize, lock or map a file.

use std::ffi::{c_int, c_uint, c_void};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use iotrace_counters::{Activity, Counter, Layer};
use iotrace_live::state::Entry;
use libc::{off_t, size_t};

use super::call::Effect::{self, Change, Handle, Sync};
use super::call::{PathAt, counted, on_descriptor, on_descriptor_with, on_path};
use super::{Opaque, Path};
use crate::process::{AtomicCountedAs, CountedAs, Descriptor, fd_table};
use crate::sys::{errno, wrap};

wrap! {
    fn fsync(fd: c_int) -> c_int => |real| on_descriptor(fd, Sync(Counter::FSYNCS), real);
    fn fdatasync(fd: c_int) -> c_int => |real| on_descriptor(fd, Sync(Counter::FDSYNCS), real);
    fn syncfs(fd: c_int) -> c_int => |real| on_descriptor(fd, Sync(Counter::SYNCS), real);
    fn sync_file_range(fd: c_int, at: off_t, len: off_t, flags: c_uint) -> c_int
        => |real| on_descriptor(fd, Sync(Counter::SYNCS), real);

    fn truncate | truncate64(path: Path, len: off_t) -> c_int => |real| on_path(PathAt::cwd(path), Change(Counter::RESIZES), real);
    fn ftruncate | ftruncate64(fd: c_int, len: off_t) -> c_int => |real| on_descriptor(fd, Change(Counter::RESIZES), real);
    fn fallocate | fallocate64(fd: c_int, mode: c_int, at: off_t, len: off_t) -> c_int
        => |real| on_descriptor(fd, Change(Counter::ALLOCATES), real);
    fn posix_fallocate | posix_fallocate64(fd: c_int, at: off_t, len: off_t) -> c_int
        => |real| returning_error(fd, Change(Counter::ALLOCATES), real);
    fn posix_fadvise | posix_fadvise64(fd: c_int, at: off_t, len: off_t, advice: c_int) -> c_int
        => |real| returning_error(fd, Handle(Counter::ADVISES), real);

    fn flock(fd: c_int, operation: c_int) -> c_int => |real| on_descriptor(fd, Handle(Counter::LOCKS), real);
    fn lockf | lockf64(fd: c_int, command: c_int, len: off_t) -> c_int => |real| on_descriptor(fd, Handle(Counter::LOCKS), real);

    // Allocators map anonymous memory while they start, and hold their locks as they do.
    fn mmap | mmap64(address: Opaque, len: size_t, access: c_int, flags: c_int, fd: c_int, at: off_t) -> *mut c_void
        => |real| if flags & libc::MAP_ANONYMOUS != 0 { real() } else { map(fd, len, flags, real) };
    fn msync(address: Opaque, len: size_t, flags: c_int) -> c_int => |real| sync_mapping(address.addr(), real);
}

fn returning_error(fd: c_int, effect: Effect, real: impl FnOnce() -> c_int) -> c_int {
    on_descriptor_with(fd, effect, real, |error| error, |_, _, _| {})
}

struct Mapping {
    start: AtomicUsize,
    end: AtomicUsize,
    counted_as: AtomicCountedAs,
}

/// The latest shared mappings, for `msync`. An unmapped one stays until it is replaced:
/// whatever is synced at its address later is a newer mapping, which is found first.
static MAPPINGS: [Mapping; 128] = [const {
    Mapping { start: AtomicUsize::new(0), end: AtomicUsize::new(0), counted_as: AtomicCountedAs::new() }
}; _];
static MAPPINGS_MADE: AtomicUsize = AtomicUsize::new(0);

fn map(fd: c_int, len: size_t, flags: c_int, real: impl FnOnce() -> *mut c_void) -> *mut c_void {
    let error = |start| if start == libc::MAP_FAILED { errno::get() } else { 0 };
    let count = |_, _: &Descriptor, entry: Entry| entry.count(Counter::MAPPED_BYTES, len as i64);
    let start = on_descriptor_with(fd, Change(Counter::MMAPS), real, error, count);
    if let Some((_, counted_as)) =
        fd_table::known(fd).filter(|_| start != libc::MAP_FAILED && flags & libc::MAP_SHARED != 0)
    {
        let mapping = &MAPPINGS[MAPPINGS_MADE.fetch_add(1, Relaxed) % MAPPINGS.len()];
        mapping.start.store(start.addr(), Relaxed);
        mapping.end.store(start.addr() + len, Relaxed);
        mapping.counted_as.store(Some(counted_as), Relaxed);
    }
    start
}

fn sync_mapping(address: usize, real: impl FnOnce() -> c_int) -> c_int {
    let made = MAPPINGS_MADE.load(Relaxed);
    let newest_first = (made.saturating_sub(MAPPINGS.len())..made).rev();
    let counted_as = newest_first
        .map(|at| &MAPPINGS[at % MAPPINGS.len()])
        .find(|mapping| (mapping.start.load(Relaxed)..mapping.end.load(Relaxed)).contains(&address))
        .and_then(|mapping| mapping.counted_as.load(Relaxed));
    let Some(CountedAs::File(file)) = counted_as else { return real() };
    counted(Layer::POSIX, Activity::Sync, file.id(), real, |slot, span, error| {
        Sync(Counter::SYNCS).count(slot.entry(file, Layer::POSIX), span, error)
    })
}

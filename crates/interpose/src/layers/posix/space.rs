//! Calls that sync, resize or lock a file, or say how it will be used.

use std::ffi::{c_int, c_uint};

use iotrace_counters::Counter;
use libc::{off_t, size_t};

use super::Path;
use super::call::Effect::{self, Change, Handle, Sync};
use super::call::{PathAt, on_descriptor, on_descriptor_with, on_path};
use crate::sys::wrap;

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
    fn readahead(fd: c_int, at: off_t, len: size_t) -> isize => |real| on_descriptor(fd, Handle(Counter::ADVISES), real);

    fn flock(fd: c_int, operation: c_int) -> c_int => |real| on_descriptor(fd, Handle(Counter::LOCKS), real);
    fn lockf | lockf64(fd: c_int, command: c_int, len: off_t) -> c_int => |real| on_descriptor(fd, Handle(Counter::LOCKS), real);
}

fn returning_error(fd: c_int, effect: Effect, real: impl FnOnce() -> c_int) -> c_int {
    on_descriptor_with(fd, effect, real, |error| error, |_, _, _| {})
}

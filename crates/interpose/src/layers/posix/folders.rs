//! Calls that make, list and enter folders.

use std::ffi::{c_char, c_int, c_void};

use iotrace_counters::{Counter, Layer};
use iotrace_live::state::Entry;
use libc::{DIR, mode_t};

use super::call::Effect::{Change, Handle, List, Look};
use super::call::{PathAt, on_descriptor, on_descriptor_with, on_path_with};
use super::open::{Opening, closing, named_at_random};
use super::{Opaque, Path};
use crate::process::{InitialOffset, names};
use crate::sys::{ReturnValue, wrap};

wrap! {
    fn mkdir(path: Path, mode: mode_t) -> c_int => |real| making(PathAt::cwd(path), mode, real);
    fn mkdirat(folder: c_int, path: Path, mode: mode_t) -> c_int => |real| making(PathAt(folder, path), mode, real);
    fn mkdtemp(template: *mut c_char) -> *mut c_char
        => |real| named_at_random(template, 0, making(PathAt::cwd(template), 0o700, real));

    fn opendir(path: Path) -> *mut DIR => |real| {
        let start = InitialOffset { at_zero: false, appends: false };
        Opening { layer: Layer::POSIX, at: Some(PathAt::cwd(path)), start, mode: 0, flags: 0 }.run(real, |folder| libc::dirfd(folder))
    };
    fn fdopendir(fd: c_int) -> *mut DIR => |real| on_descriptor(fd, Handle(Counter::READDIRS), real);
    // The end of a folder looks like a failure, and is none.
    fn readdir | readdir64(folder: *mut DIR) -> *mut c_void
        => |real| on_descriptor_with(descriptor_of(folder), List(Counter::READDIRS), real, |_| 0, |_, _, _| {});
    fn readdir_r | readdir64_r(folder: *mut DIR, entry: Opaque, next: Opaque) -> c_int
        => |real| on_descriptor_with(descriptor_of(folder), List(Counter::READDIRS), real, |error| error, |_, _, _| {});
    #[Optional] fn getdents64(fd: c_int, entries: Opaque, len: usize) -> isize => |real| on_descriptor(fd, List(Counter::READDIRS), real);
    fn getdirentries | getdirentries64(fd: c_int, entries: Opaque, len: usize, at: Opaque) -> isize
        => |real| on_descriptor(fd, List(Counter::READDIRS), real);
    fn closedir(folder: *mut DIR) -> c_int => |real| closing(descriptor_of(folder), Layer::POSIX, real);

    fn chdir(path: Path) -> c_int => |real| entering(path, real);
    fn fchdir(fd: c_int) -> c_int => |real| names::changing_directory(|| on_descriptor(fd, Look(Counter::LOOKUPS), real));
}

/// # Safety
/// `real` gives the path to the kernel.
unsafe fn entering(path: Path, real: impl FnOnce() -> c_int) -> c_int {
    PathAt::cwd(path).counted(
        || names::changing_directory(real),
        |slot, span, error| {
            // SAFETY: as the caller promises. After success, a relative path no longer leads to the folder.
            let file =
                unsafe { PathAt::cwd(if error == 0 { c".".as_ptr() } else { path }).file(slot, error) };
            file.map(|file| Look(Counter::LOOKUPS).count(slot.entry(file, Layer::POSIX), span, error))
        },
    )
}

/// # Safety
/// `folder` is null or open.
unsafe fn descriptor_of(folder: *mut DIR) -> c_int {
    // SAFETY: as the caller promises.
    if folder.is_null() { -1 } else { unsafe { libc::dirfd(folder) } }
}

/// # Safety
/// `real` gives the path to the kernel.
unsafe fn making<R: ReturnValue>(at: PathAt, mode: mode_t, real: impl FnOnce() -> R) -> R {
    let count_mode = |entry: Entry| entry.count(Counter::MODE, (mode & 0o7777).into());
    // SAFETY: as the caller promises.
    unsafe { on_path_with(at, Change(Counter::MKDIRS), real, count_mode) }
}

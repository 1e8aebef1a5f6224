//! Calls that look at a file, or change its name or attributes.

use std::ffi::{c_char, c_int, c_uint};

use iotrace_counters::{Counter, Layer};
use libc::{AT_FDCWD, AT_SYMLINK_NOFOLLOW, gid_t, mode_t, size_t, ssize_t, uid_t};

use super::call::Effect::{self, Change, Look};
use super::call::{PathAt, on_descriptor, on_path, on_path_with};
use super::fallbacks::{stat_at, stat_descriptor};
use super::{Opaque, Path};
use crate::process::names;
use crate::sys::wrap;

const STAT: Effect = Look(Counter::STATS);
const LOOKUP: Effect = Look(Counter::LOOKUPS);
const UNLINK: Effect = Change(Counter::UNLINKS);
const SETATTR: Effect = Change(Counter::SETATTRS);

wrap! {
    // Before glibc 2.33 these were compiled into calls of the `__xstat` family.
    #[Optional(stat_at(AT_FDCWD, path, answer, 0))]
    fn stat | stat64(path: Path, answer: *mut libc::stat) -> c_int => |real| stat_path(PathAt::cwd(path), || (*answer).st_mode, real);
    #[Optional(stat_at(AT_FDCWD, path, answer, AT_SYMLINK_NOFOLLOW))]
    fn lstat | lstat64(path: Path, answer: *mut libc::stat) -> c_int => |real| stat_path(PathAt::cwd(path), || (*answer).st_mode, real);
    #[Optional(stat_at(folder, path, answer, flags))]
    fn fstatat | fstatat64(folder: c_int, path: Path, answer: *mut libc::stat, flags: c_int) -> c_int
        => |real| stat_path(PathAt(folder, path), || (*answer).st_mode, real);
    #[Optional(stat_descriptor(fd, answer))]
    fn fstat | fstat64(fd: c_int, answer: *mut libc::stat) -> c_int => |real| on_descriptor(fd, STAT, real);
    #[Optional] fn statx(folder: c_int, path: Path, flags: c_int, mask: c_uint, answer: *mut libc::statx) -> c_int
        => |real| stat_path(PathAt(folder, path), || (*answer).stx_mode.into(), real);
    #[Optional] fn __xstat | __xstat64 | __lxstat | __lxstat64(version: c_int, path: Path, answer: *mut libc::stat) -> c_int
        => |real| stat_path(PathAt::cwd(path), || (*answer).st_mode, real);
    #[Optional] fn __fxstatat | __fxstatat64(version: c_int, folder: c_int, path: Path, answer: *mut libc::stat, flags: c_int) -> c_int
        => |real| stat_path(PathAt(folder, path), || (*answer).st_mode, real);
    #[Optional] fn __fxstat | __fxstat64(version: c_int, fd: c_int, answer: Opaque) -> c_int => |real| on_descriptor(fd, STAT, real);

    fn access | eaccess | euidaccess(path: Path, mode: c_int) -> c_int => |real| on_path(PathAt::cwd(path), LOOKUP, real);
    fn faccessat(folder: c_int, path: Path, mode: c_int, flags: c_int) -> c_int => |real| on_path(PathAt(folder, path), LOOKUP, real);
    fn readlink(path: Path, target: *mut c_char, len: size_t) -> ssize_t => |real| on_path(PathAt::cwd(path), LOOKUP, real);
    fn readlinkat(folder: c_int, path: Path, target: *mut c_char, len: size_t) -> ssize_t
        => |real| on_path(PathAt(folder, path), LOOKUP, real);

    fn unlink | remove | rmdir(path: Path) -> c_int => |real| on_path(PathAt::cwd(path), UNLINK, real);
    fn unlinkat(folder: c_int, path: Path, flags: c_int) -> c_int => |real| on_path(PathAt(folder, path), UNLINK, real);
    fn rename(old: Path, new: Path) -> c_int => |real| renaming(PathAt::cwd(old), PathAt::cwd(new), real);
    fn renameat(old_folder: c_int, old: Path, new_folder: c_int, new: Path) -> c_int
        => |real| renaming(PathAt(old_folder, old), PathAt(new_folder, new), real);
    #[Optional] fn renameat2(old_folder: c_int, old: Path, new_folder: c_int, new: Path, flags: c_uint) -> c_int
        => |real| renaming(PathAt(old_folder, old), PathAt(new_folder, new), real);
    fn link | symlink(target: Path, new: Path) -> c_int => |real| linking(PathAt::cwd(new), real);
    fn symlinkat(target: Path, folder: c_int, new: Path) -> c_int => |real| linking(PathAt(folder, new), real);
    fn linkat(old_folder: c_int, old: Path, folder: c_int, new: Path, flags: c_int) -> c_int => |real| linking(PathAt(folder, new), real);

    fn chmod(path: Path, mode: mode_t) -> c_int => |real| on_path(PathAt::cwd(path), SETATTR, real);
    fn fchmod(fd: c_int, mode: mode_t) -> c_int => |real| on_descriptor(fd, SETATTR, real);
    fn fchmodat(folder: c_int, path: Path, mode: mode_t, flags: c_int) -> c_int => |real| on_path(PathAt(folder, path), SETATTR, real);
    fn chown | lchown(path: Path, user: uid_t, group: gid_t) -> c_int => |real| on_path(PathAt::cwd(path), SETATTR, real);
    fn fchown(fd: c_int, user: uid_t, group: gid_t) -> c_int => |real| on_descriptor(fd, SETATTR, real);
    fn fchownat(folder: c_int, path: Path, user: uid_t, group: gid_t, flags: c_int) -> c_int
        => |real| on_path(PathAt(folder, path), SETATTR, real);
    fn utime | utimes(path: Path, times: Opaque) -> c_int => |real| on_path(PathAt::cwd(path), SETATTR, real);
    fn futimens | futimes(fd: c_int, times: Opaque) -> c_int => |real| on_descriptor(fd, SETATTR, real);
    fn utimensat(folder: c_int, path: Path, times: Opaque, flags: c_int) -> c_int => |real| on_path(PathAt(folder, path), SETATTR, real);
}

/// `mode` reads the answer, and is asked only if there is one.
///
/// # Safety
/// `real` gives the path to the kernel.
pub(super) unsafe fn stat_path(
    at: PathAt,
    mode: impl FnOnce() -> mode_t,
    real: impl FnOnce() -> c_int,
) -> c_int {
    // SAFETY: as the caller promises; after success the path is null or a string.
    unsafe {
        on_path_with(at, STAT, real, |entry| {
            // Every shell looks at its folder and at the programs that it runs.
            let is_data = mode() & (libc::S_IFMT | libc::S_IXUSR) == libc::S_IFREG;
            if is_data && !at.1.is_null() && *at.1 != 0 {
                entry.mark_active();
            }
        })
    }
}

/// # Safety
/// `real` gives the kernel both paths, the old one first.
unsafe fn renaming(old: PathAt, new: PathAt, real: impl FnOnce() -> c_int) -> c_int {
    // The old path may be the working directory, or a folder above it.
    old.counted(
        || names::changing_directory(real),
        |slot, span, error| {
            // SAFETY: as the caller promises; the new path is read only after success.
            let (source, target) =
                unsafe { (old.file(slot, error), (error == 0).then(|| new.file(slot, 0)).flatten()) };
            source.inspect(|file| {
                Change(Counter::RENAME_SOURCES).count(slot.entry(file, Layer::POSIX), span, error)
            });
            let target = target?;
            let entry = slot.entry(target, Layer::POSIX);
            entry.count(Counter::RENAME_TARGETS, 1);
            entry.count(Counter::RENAMED_FROM, source.map_or(0, |source| source.id() as i64));
            entry.mark_active();
            source.is_none().then(|| entry.meta(span))
        },
    )
}

/// # Safety
/// `real` gives the kernel the new path, though it may fail before it gets to that.
unsafe fn linking(new: PathAt, real: impl FnOnce() -> c_int) -> c_int {
    new.counted(real, |slot, span, error| {
        // SAFETY: an error that tells nothing of the path makes the kernel check it first.
        let file = unsafe { new.file(slot, if error == 0 { 0 } else { libc::EINVAL }) };
        file.map(|file| Change(Counter::LINKS).count(slot.entry(file, Layer::POSIX), span, error))
    })
}

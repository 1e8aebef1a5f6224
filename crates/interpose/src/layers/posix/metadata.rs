//! Calls that look at a file, or change its name or attributes.

use std::ffi::{c_char, c_int, c_uint};

use iotrace_counters::{Counter, Layer};
use iotrace_logfmt::topic;
use libc::{AT_FDCWD, AT_SYMLINK_NOFOLLOW, gid_t, mode_t, size_t, ssize_t, uid_t};

use super::call::Effect::{self, Change, Look};
use super::call::{PathAt, on_descriptor, on_path, on_path_with};
use super::fallbacks::{stat_at, stat_descriptor};
use super::{Opaque, Path};
use crate::process::facts::Notice;
use crate::process::{names, nesting};
use crate::sys::wrap;

const STAT: Effect = Look(Counter::STATS);
const LOOKUP: Effect = Look(Counter::LOOKUPS);
const REALPATH: Effect = Look(Counter::REALPATHS);
const FILE_SYSTEM: Effect = Look(Counter::FILE_SYSTEM_STATS);
const XATTR: Effect = Look(Counter::XATTRS);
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
    fn __readlink_chk(path: Path, target: *mut c_char, len: size_t, room: size_t) -> ssize_t => |real| on_path(PathAt::cwd(path), REALPATH, real);
    fn __readlinkat_chk(folder: c_int, path: Path, target: *mut c_char, len: size_t, room: size_t) -> ssize_t
        => |real| on_path(PathAt(folder, path), REALPATH, real);
    fn realpath(path: Path, resolved: *mut c_char) -> *mut c_char [old_versions] => |real| resolving(path, resolved, real);
    fn __realpath_chk(path: Path, resolved: *mut c_char, room: size_t) -> *mut c_char => |real| resolving(path, resolved, real);
    fn canonicalize_file_name(path: Path) -> *mut c_char => |real| on_path(PathAt::cwd(path), REALPATH, real);

    // MPI-IO asks so about a file's folder to choose its driver, which makes that folder none of the program's files.
    fn statfs | statfs64 | statvfs | statvfs64(path: Path, answer: Opaque) -> c_int
        => |real| if nesting::current().in_mpi_io() { real() } else { on_path(PathAt::cwd(path), FILE_SYSTEM, real) };
    fn fstatfs | fstatfs64 | fstatvfs | fstatvfs64(fd: c_int, answer: Opaque) -> c_int => |real| on_descriptor(fd, FILE_SYSTEM, real);

    fn getxattr | lgetxattr(path: Path, name: Opaque, value: Opaque, len: size_t) -> ssize_t => |real| on_path(PathAt::cwd(path), XATTR, real);
    fn fgetxattr(fd: c_int, name: Opaque, value: Opaque, len: size_t) -> ssize_t => |real| on_descriptor(fd, XATTR, real);
    fn listxattr | llistxattr(path: Path, names: Opaque, len: size_t) -> ssize_t => |real| on_path(PathAt::cwd(path), XATTR, real);
    fn flistxattr(fd: c_int, names: Opaque, len: size_t) -> ssize_t => |real| on_descriptor(fd, XATTR, real);
    fn setxattr | lsetxattr(path: Path, name: Opaque, value: Opaque, len: size_t, flags: c_int) -> c_int
        => |real| on_path(PathAt::cwd(path), XATTR, real);
    fn fsetxattr(fd: c_int, name: Opaque, value: Opaque, len: size_t, flags: c_int) -> c_int => |real| on_descriptor(fd, XATTR, real);
    fn removexattr | lremovexattr(path: Path, name: Opaque) -> c_int => |real| on_path(PathAt::cwd(path), XATTR, real);
    fn fremovexattr(fd: c_int, name: Opaque) -> c_int => |real| on_descriptor(fd, XATTR, real);

    fn unlink | remove | rmdir(path: Path) -> c_int => |real| on_path(PathAt::cwd(path), UNLINK, real);
    fn unlinkat(folder: c_int, path: Path, flags: c_int) -> c_int => |real| on_path(PathAt(folder, path), UNLINK, real);
    fn rename(old: Path, new: Path) -> c_int => |real| renaming(PathAt::cwd(old), PathAt::cwd(new), false, real);
    fn renameat(old_folder: c_int, old: Path, new_folder: c_int, new: Path) -> c_int
        => |real| renaming(PathAt(old_folder, old), PathAt(new_folder, new), false, real);
    #[Optional] fn renameat2(old_folder: c_int, old: Path, new_folder: c_int, new: Path, flags: c_uint) -> c_int
        => |real| renaming(PathAt(old_folder, old), PathAt(new_folder, new), flags & libc::RENAME_EXCHANGE != 0, real);
    fn link | symlink(target: Path, new: Path) -> c_int => |real| linking(PathAt::cwd(new), real);
    fn symlinkat(target: Path, folder: c_int, new: Path) -> c_int => |real| linking(PathAt(folder, new), real);
    fn linkat(old_folder: c_int, old: Path, folder: c_int, new: Path, flags: c_int) -> c_int => |real| linking(PathAt(folder, new), real);
    fn mkfifo(path: Path, mode: mode_t) -> c_int => |real| on_path(PathAt::cwd(path), Change(Counter::LINKS), real);
    fn mkfifoat(folder: c_int, path: Path, mode: mode_t) -> c_int => |real| on_path(PathAt(folder, path), Change(Counter::LINKS), real);
    #[Optional] fn mknod(path: Path, mode: mode_t, device: u64) -> c_int => |real| on_path(PathAt::cwd(path), Change(Counter::LINKS), real);
    #[Optional] fn mknodat(folder: c_int, path: Path, mode: mode_t, device: u64) -> c_int
        => |real| on_path(PathAt(folder, path), Change(Counter::LINKS), real);

    fn chmod | lchmod(path: Path, mode: mode_t) -> c_int => |real| on_path(PathAt::cwd(path), SETATTR, real);
    fn fchmod(fd: c_int, mode: mode_t) -> c_int => |real| on_descriptor(fd, SETATTR, real);
    fn fchmodat(folder: c_int, path: Path, mode: mode_t, flags: c_int) -> c_int => |real| on_path(PathAt(folder, path), SETATTR, real);
    fn chown | lchown(path: Path, user: uid_t, group: gid_t) -> c_int => |real| on_path(PathAt::cwd(path), SETATTR, real);
    fn fchown(fd: c_int, user: uid_t, group: gid_t) -> c_int => |real| on_descriptor(fd, SETATTR, real);
    fn fchownat(folder: c_int, path: Path, user: uid_t, group: gid_t, flags: c_int) -> c_int
        => |real| on_path(PathAt(folder, path), SETATTR, real);
    fn utime | utimes | lutimes(path: Path, times: Opaque) -> c_int => |real| on_path(PathAt::cwd(path), SETATTR, real);
    fn futimens | futimes(fd: c_int, times: Opaque) -> c_int => |real| on_descriptor(fd, SETATTR, real);
    fn futimesat(folder: c_int, path: Path, times: Opaque) -> c_int => |real| on_path(PathAt(folder, path), SETATTR, real);
    fn utimensat(folder: c_int, path: Path, times: Opaque, flags: c_int) -> c_int => |real| on_path(PathAt(folder, path), SETATTR, real);
}

/// # Safety
/// `real` is `realpath` with these arguments.
unsafe fn resolving(path: Path, resolved: *mut c_char, real: impl FnOnce() -> *mut c_char) -> *mut c_char {
    // SAFETY: as the caller promises. A path that the answer overwrites is not read.
    if path == resolved.cast_const() { real() } else { unsafe { on_path(PathAt::cwd(path), REALPATH, real) } }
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
unsafe fn renaming(old: PathAt, new: PathAt, swaps: bool, real: impl FnOnce() -> c_int) -> c_int {
    static RENAMES: Notice = Notice::new(topic::RENAMES);
    // The old path may be the working directory, or a folder above it.
    old.counted(
        || names::changing_directory(real),
        |slot, span, error| {
            // SAFETY: as the caller promises; the new path is read only after success.
            let (source, target) = unsafe {
                (
                    old.file_as(slot, error, error == 0),
                    (error == 0).then(|| new.file_as(slot, 0, true)).flatten(),
                )
            };
            if let Some(source) = source {
                let entry = slot.entry(source, Layer::POSIX);
                Change(Counter::RENAME_SOURCES).count(entry, span, error);
                if let Some(target) = target.filter(|_| !swaps) {
                    entry.count(Counter::RENAMED_TO, target.id() as i64);
                    entry.count(Counter::F_RENAME_SOURCE_TIMESTAMP, span.end);
                    RENAMES.note();
                }
            }
            let entry = slot.entry(target?, Layer::POSIX);
            entry.count(Counter::RENAME_TARGETS, 1);
            entry.count(Counter::RENAMED_FROM, source.map_or(0, |source| source.id() as i64));
            entry.count(Counter::F_RENAME_TARGET_TIMESTAMP, span.end);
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

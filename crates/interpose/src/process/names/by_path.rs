//! From a path to its file. The path is made absolute and plain, as the kernel would read it.

use std::ffi::{CStr, c_int};
use std::os::fd::{AsFd, AsRawFd};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use iotrace_live::system::Fd;
use rustix::fs::{CWD, OFlags, readlinkat_raw};
use rustix::io::Errno;

use super::by_descriptor::lookup_with;
use super::intern::{UNNAMED, intern};
use super::kernel_names::{PATH_MAX, kernel_name, read_link};
use crate::process::counted_as::CountedAs;
use crate::process::thread::{PathOrigin, Slot, append};
use crate::process::{fd_table, fork};
use crate::sys::clock;

/// Rises whenever the working directory may have a new name.
static DIRECTORY_CHANGES: AtomicU64 = AtomicU64::new(1);
/// In that count: libc changes directory on its own from now on, so nothing may be remembered.
const UNSEEN_CHANGES: u64 = 1 << 63;

/// Any process may rename a folder, so its name is asked for again after 2 to this power of ticks: a few milliseconds.
const TRUSTED_TICKS_LOG: u32 = 23;

/// The file that `path` names, from `folder` if it is relative.
#[inline]
pub(crate) fn resolve(slot: &Slot, folder: c_int, path: &[u8]) -> CountedAs {
    resolve_as(slot, folder, path, false)
}

/// As [`resolve`]. A file that `is_data` is tracked even where the system's files are not.
#[inline]
pub(crate) fn resolve_as(slot: &Slot, folder: c_int, path: &[u8], is_data: bool) -> CountedAs {
    let (latest, is_absolute) = (&slot.buffers.latest, path.starts_with(b"/"));
    let origin = if is_absolute { None } else { origin(folder) };
    let known =
        if is_absolute { latest.with_name(path) } else { origin.and_then(|at| latest.reached_by(at, path)) };
    if let Some(file) = known {
        return CountedAs::File(file);
    }
    let counted_as = if is_plain_absolute(path) {
        intern(slot, path, || is_data)
    } else {
        slot.buffers.with_name(|name| {
            join(slot, folder, path, name).map_or(UNNAMED, |()| intern(slot, name, || is_data))
        })
    };
    latest.set(counted_as.file(), origin, path);
    counted_as
}

/// Whether `path` is another name for a descriptor.
#[inline]
pub(crate) fn is_alias(path: &[u8]) -> bool {
    [&b"/dev/fd/"[..], b"/dev/std", b"/proc/self/fd/", b"/proc/self/cwd/"]
        .iter()
        .any(|start| path.starts_with(start))
}

/// `None` where nothing may be remembered of `folder`.
#[inline]
fn origin(folder: c_int) -> Option<PathOrigin> {
    let uses = if folder == libc::AT_FDCWD { 0 } else { fd_table::known(folder)?.0.uses() };
    let changes = DIRECTORY_CHANGES.load(Relaxed);
    (changes & UNSEEN_CHANGES == 0 && !fork::in_vfork_child())
        .then(|| (folder, uses, changes, clock::now() >> TRUSTED_TICKS_LOG))
}

/// Makes a call after which the working directory may have a new name.
pub(crate) fn changing_directory<R>(real: impl FnOnce() -> R) -> R {
    let result = real();
    directory_changed(false);
    result
}

/// With `more_unseen`, libc goes on to change directory where no wrapper sees it.
pub(crate) fn directory_changed(more_unseen: bool) {
    DIRECTORY_CHANGES.fetch_add(1, Relaxed);
    DIRECTORY_CHANGES.fetch_or(if more_unseen { UNSEEN_CHANGES } else { 0 }, Relaxed);
}

#[inline]
fn is_plain_absolute(path: &[u8]) -> bool {
    const ONES: u64 = u64::MAX / 0xff;
    const SLASHES: u64 = ONES * b'/' as u64;
    // A short path takes the long way, which is right for any.
    let (Some(last), [b'/', .., end]) = (path.last_chunk::<9>(), path) else { return false };
    // Eight pairs of bytes at a time. A slash and a dot differ only in the lowest bit.
    let odd_pairs = |bytes: &[u8; 9]| {
        let [firsts, seconds] = [bytes.first_chunk(), bytes.last_chunk()]
            .map(|word| word.map_or(0, |&word| u64::from_ne_bytes(word)));
        let differences = (firsts ^ SLASHES) | ((seconds | ONES) ^ SLASHES);
        differences.wrapping_sub(ONES) & !differences & ONES << 7
    };
    let (mut odd, mut rest) = (odd_pairs(last), path);
    while let Some(bytes) = rest.first_chunk() {
        odd |= odd_pairs(bytes);
        rest = &rest[8..];
    }
    odd == 0 && *end != b'/'
}

fn join(slot: &Slot, folder: c_int, path: &[u8], name: &mut Vec<u8>) -> Option<()> {
    // Whether the name so far is known to hold no link.
    let mut is_real = true;
    if !path.starts_with(b"/") {
        append_folder(slot, folder, name)?;
    }
    if name == b"/" {
        name.clear();
    }
    // Most paths need only be appended.
    let folder_len = name.len();
    append(name, &[b"/", path])?;
    if is_plain_absolute(name) {
        return Some(());
    }
    name.truncate(folder_len);
    for part in path.split(|&byte| byte == b'/') {
        match part {
            b"" | b"." => {}
            b".." if is_real || follow_last_link(name).is_some() => {
                name.truncate(name.iter().rposition(|&byte| byte == b'/').unwrap_or(0));
            }
            _ => {
                append(name, &[b"/", part])?;
                is_real = false;
            }
        }
    }
    if name.is_empty() { append(name, &[b"/"]) } else { Some(()) }
}

/// The kernel's name for the folder, which holds no link.
fn append_folder(slot: &Slot, folder: c_int, name: &mut Vec<u8>) -> Option<()> {
    let descriptor = if folder == libc::AT_FDCWD { None } else { Some(lookup_with(slot, folder)?) };
    let cell = &slot.buffers.bases[folder as usize % slot.buffers.bases.len()];
    let (origin, mut base) = (origin(folder), cell.take());
    if origin.is_none() || base.origin != origin {
        base.name.clear();
        let found = if descriptor.is_some() {
            kernel_name(folder, &mut base.name)
        } else {
            working_directory(&mut base.name)
        };
        base.origin = found.and(origin);
    }
    let appended = append(name, &[if base.name.is_empty() { b"<unknown>" } else { &base.name }]);
    cell.set(base);
    appended
}

fn working_directory(name: &mut Vec<u8>) -> Option<()> {
    name.try_reserve(PATH_MAX).ok()?;
    match rustix::process::getcwd(std::mem::take(name)) {
        Ok(path) => {
            *name = path.into_bytes();
            Some(())
        }
        // A deleted directory still has a name here.
        Err(_) => read_link(c"/proc/thread-self/cwd", name),
    }
}

/// Prepares for `..`, which leads to the parent of a link's target. `None` if there is no such folder.
fn follow_last_link(name: &mut Vec<u8>) -> Option<()> {
    append(name, &[b"\0"])?;
    let target = CStr::from_bytes_with_nul(name).map_or(Err(Errno::NOENT), |path| {
        readlinkat_raw(CWD, path, &mut [0; 1][..]).and_then(|_| Fd::open(path, OFlags::PATH))
    });
    name.pop();
    match target {
        Ok(fd) => kernel_name(fd.as_fd().as_raw_fd(), name),
        Err(error) => (error == Errno::INVAL).then_some(()),
    }
}

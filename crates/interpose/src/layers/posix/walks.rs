//! Calls in which libc lists or walks folders by itself, past the other wrappers.

use std::cell::Cell;
use std::ffi::{c_char, c_int, c_void};

use iotrace_counters::{Activity, Counter, Layer};
use iotrace_live::state::{File, Span};

use super::call::Effect::{List, Look};
use super::call::{PathAt, counted, on_path, timed};
use super::{Opaque, Path};
use crate::process::{counting, names};
use crate::sys::{c_string, clock, errno, wrap, zeroed_thread_local};

const FTW_CHDIR: c_int = 4;
const FTS_NOCHDIR: c_int = 4;
const GLOB_ALTDIRFUNC: c_int = 1 << 9;

wrap! {
    fn scandir | scandir64(path: Path, list: Opaque, select: Opaque, order: Opaque) -> c_int
        => |real| on_path(PathAt::cwd(path), List(Counter::LISTINGS), real);
    fn scandirat | scandirat64(folder: c_int, path: Path, list: Opaque, select: Opaque, order: Opaque) -> c_int
        => |real| on_path(PathAt(folder, path), List(Counter::LISTINGS), real);
    // With that flag the program's own functions do the work, and their calls are seen.
    fn glob | glob64(pattern: Path, flags: c_int, on_error: Opaque, found: Opaque) -> c_int [old_versions]
        => |real| match c_string(pattern).filter(|_| flags & GLOB_ALTDIRFUNC == 0) {
            Some(pattern) => globbing(pattern, real),
            None => real(),
        };

    fn ftw | ftw64(path: Path, visit: Option<Visit>, open_folders: c_int) -> c_int
        => |real(visit)| walking(c_string(path), visit, real);
    fn nftw | nftw64(path: Path, visit: Option<Visit>, open_folders: c_int, flags: c_int) -> c_int [old_versions]
        => |real(visit)| {
            names::directory_changed(flags & FTW_CHDIR != 0);
            walking(c_string(path), visit, real)
        };

    fn fts_open | fts64_open(paths: Opaque, flags: c_int, order: Opaque) -> *mut c_void => |real| {
        names::directory_changed(flags & FTS_NOCHDIR == 0);
        real()
    };
    fn fts_read | fts64_read(walk: Opaque) -> *mut WalkEntry => |real| stepping(real);
    fn fts_children | fts64_children(walk: Opaque, flags: c_int) -> *mut WalkEntry => |real| stepping(real);
}

fn globbing(pattern: &[u8], real: impl FnOnce() -> c_int) -> c_int {
    let plain = pattern.split(|byte| b"*?[{\\~".contains(byte)).next().unwrap_or_default();
    let folder =
        plain.iter().rposition(|&byte| byte == b'/').map_or(&b"."[..], |slash| &plain[..slash.max(1)]);
    // It tells of no match by a positive result, and has done its work all the same.
    counted(Layer::POSIX, Activity::Metadata, 0, real, |slot, span, error| {
        let file = names::resolve(slot, libc::AT_FDCWD, folder).file();
        file.map(|file| List(Counter::LISTINGS).count(slot.entry(file, Layer::POSIX), span, error))
    })
}

/// The start of an `FTSENT`.
#[repr(C)]
struct WalkEntry {
    _links_and_marks: [usize; 5],
    /// From the working directory as it is now.
    path: Path,
}

/// # Safety
/// `real` returns null or an entry of a walk.
unsafe fn stepping(real: impl FnOnce() -> *mut WalkEntry) -> *mut WalkEntry {
    let (entry, span) = timed(Layer::POSIX, Activity::Metadata, 0, real);
    // SAFETY: as the caller promises.
    let path = unsafe { entry.as_ref().and_then(|entry| c_string(entry.path)) };
    if let Some((path, span)) = path.zip(span) {
        count_step(tracked(path), span);
    }
    entry
}

fn tracked(path: &[u8]) -> Option<&'static File> {
    counting::with_slot(|slot| names::resolve(slot, libc::AT_FDCWD, path))?.file()
}

fn count_step(file: Option<&'static File>, span: Span) {
    if let Some(file) = file {
        counting::with_slot(|slot| Look(Counter::WALKED).count(slot.entry(file, Layer::POSIX), span, 0));
    }
}

/// That of `ftw` takes the first three arguments, and ignores a fourth.
type Visit = unsafe extern "C-unwind" fn(*const c_char, Opaque, c_int, Opaque) -> c_int;

/// The walk that libc is at work on in this thread.
#[derive(Clone, Copy)]
struct Walk {
    visit: Option<Visit>,
    root: Option<&'static File>,
    /// When the program's function last returned.
    resumed: i64,
}

// SAFETY: zeroes are `None` and a number, and a cell is not `Sync`.
zeroed_thread_local!(unsafe fn current_walk() -> &Cell<Walk>, as "iotrace_walk");

/// Not inlined, so that the thread is looked up anew: the program's function may have moved us to another.
#[inline(never)]
fn switch_to(walk: Walk) -> Walk {
    current_walk().replace(Walk { resumed: clock::now(), ..walk })
}

/// The program's function does the real work of a walk, so only the time between its calls is the walk's own.
fn walking(root: Option<&[u8]>, visit: Option<Visit>, real: impl FnOnce(Option<Visit>) -> c_int) -> c_int {
    let root = root.filter(|root| !root.is_empty() && visit.is_some()).and_then(tracked);
    if root.is_none() {
        return real(visit);
    }
    let outer = switch_to(Walk { visit, root, resumed: 0 });
    let result = real(Some(visit_and_count));
    switch_to(outer);
    result
}

unsafe extern "C-unwind" fn visit_and_count(path: Path, status: Opaque, kind: c_int, place: Opaque) -> c_int {
    let walk = current_walk().get();
    errno::preserved(|| count_step(walk.root, Span { start: walk.resumed, end: clock::now() }));
    // SAFETY: libc's own arguments, for the function that the program gave this walk.
    let result = walk.visit.map_or(0, |visit| unsafe { visit(path, status, kind, place) });
    // The function may have started another walk, and left that by a jump or an exception.
    switch_to(walk);
    result
}

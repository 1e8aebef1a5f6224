//! Calls that open, duplicate and close descriptors.

use std::ffi::{c_char, c_int, c_uint};
use std::sync::atomic::Ordering::Relaxed;

use iotrace_counters::{Activity, Counter, Layer, open_flags};
use iotrace_live::state::{FileFlag, Span};
use libc::{
    O_ACCMODE, O_APPEND, O_CREAT, O_EXCL, O_NOFOLLOW, O_RDONLY, O_RDWR, O_TMPFILE, O_TRUNC, O_WRONLY, mode_t,
};

use super::call::{self, Effect, PathAt, counted, error_of, timed};
use super::{Path, last_look};
use crate::process::{CountedAs, InitialOffset, Setup, counting, fd_table, names};
use crate::sys::{ReturnValue, c_string, probe_path, wrap};
use iotrace_live::state::Untracked;

// A variadic mode or argument arrives where a fixed one would, and is garbage where there was none.
wrap! {
    fn open | open64 | __open | __open64(path: Path, flags: c_int, mode: mode_t) -> c_int
        => |real| open_path(PathAt::cwd(path), flags, mode, real);
    fn __open_2 | __open64_2(path: Path, flags: c_int) -> c_int => |real| open_path(PathAt::cwd(path), flags, 0, real);
    fn openat | openat64(folder: c_int, path: Path, flags: c_int, mode: mode_t) -> c_int
        => |real| open_path(PathAt(folder, path), flags, mode, real);
    fn __openat_2 | __openat64_2(folder: c_int, path: Path, flags: c_int) -> c_int
        => |real| open_path(PathAt(folder, path), flags, 0, real);
    fn creat | creat64(path: Path, mode: mode_t) -> c_int
        => |real| open_path(PathAt::cwd(path), O_CREAT | O_WRONLY | O_TRUNC, mode, real);

    fn mkstemp | mkstemp64(template: *mut c_char) -> c_int => |real| open_temporary(template, 0, 0, real);
    fn mkostemp | mkostemp64(template: *mut c_char, flags: c_int) -> c_int => |real| open_temporary(template, 0, flags, real);
    fn mkstemps | mkstemps64(template: *mut c_char, suffix: c_int) -> c_int => |real| open_temporary(template, suffix, 0, real);
    fn mkostemps | mkostemps64(template: *mut c_char, suffix: c_int, flags: c_int) -> c_int
        => |real| open_temporary(template, suffix, flags, real);
    // Shared memory is no file of data, although it has a name in `/dev/shm`.
    #[OutsideLibc] fn shm_open(name: Path, flags: c_int, mode: mode_t) -> c_int => |real| {
        let fd = real();
        if fd >= 0 {
            fd_table::opened(fd, CountedAs::Untracked(Untracked::Unnamed), InitialOffset { at_zero: true, appends: false });
        }
        fd
    };

    fn close | __close(fd: c_int) -> c_int => |real| closing(fd, Layer::POSIX, real);
    #[Optional] fn close_range(first: c_uint, last: c_uint, flags: c_int) -> c_int => |real| closing_range(first, last, flags, real);
    #[Optional(super::fallbacks::close_from(first))] fn closefrom(first: c_int)
        => |real| closing_range(first.max(0) as c_uint, c_uint::MAX, 0, real);

    fn dup(fd: c_int) -> c_int => |real| duplicate(fd, real);
    fn dup2(fd: c_int, copy: c_int) -> c_int => |real| if fd == copy { real() } else { duplicate_over(fd, copy, real) };
    fn dup3(fd: c_int, copy: c_int, flags: c_int) -> c_int => |real| duplicate_over(fd, copy, real);
    fn fcntl(fd: c_int, command: c_int, argument: usize) -> c_int => |real| control(fd, command, argument, real);
    #[Optional] fn fcntl64(fd: c_int, command: c_int, argument: usize) -> c_int => |real| control(fd, command, argument, real);
}

/// What a call that opens a file did.
#[derive(Clone, Copy)]
pub(crate) struct Opening {
    pub(crate) layer: Layer,
    /// `None` where only the new descriptor tells which file it is.
    pub(crate) at: Option<PathAt>,
    pub(crate) start: InitialOffset,
    /// 0 unless the call may have created the file.
    pub(crate) mode: mode_t,
    /// Those of `open`. For a stream, only whether it is written.
    pub(crate) flags: c_int,
}

impl Opening {
    /// `descriptor` is given a result that is no failure.
    ///
    /// # Safety
    /// `real` gives the path to the kernel.
    #[inline(always)]
    pub(crate) unsafe fn run<R: ReturnValue>(
        self,
        real: impl FnOnce() -> R,
        descriptor: impl FnOnce(R) -> c_int,
    ) -> R {
        let (result, span) =
            timed(self.layer, Activity::Path, self.at.map_or(0, |at| at.1.addr() as u64), real);
        let error = error_of(result);
        // SAFETY: as the caller promises.
        unsafe { self.count(if error == 0 { descriptor(result) } else { -1 }, span, error) };
        result
    }

    #[inline(never)]
    unsafe fn count(self, fd: c_int, span: Option<Span>, error: c_int) {
        fd_table::forget(fd);
        let Some(span) = span else { return };
        counting::with_slot(|slot| {
            // SAFETY: as the caller of `run` promises.
            let path = self.at.and_then(|at| Some((at.0, unsafe { at.text(error) }?)));
            let counted_as = match path {
                Some((folder, path)) if error != 0 || !names::is_alias(path) => {
                    names::resolve_as(slot, folder, path, error == 0 && self.flags & O_ACCMODE != O_RDONLY)
                }
                _ => names::of_descriptor(slot, fd)?,
            };
            match counted_as {
                CountedAs::File(file) if error != 0 => {
                    let entry = slot.entry(file, self.layer);
                    call::failed(entry, Counter::FAILED_OPENS, span, error);
                    entry.mark_active();
                }
                CountedAs::File(file) => {
                    names::learn_file_system(slot, file, fd);
                    // Then the name is no link itself, and those of its folder have just been looked for.
                    if self.flags & (O_NOFOLLOW | O_EXCL) != 0 {
                        file.set(FileFlag::LinksKnown);
                    }
                    let entry = slot.entry(file, self.layer);
                    entry.open(span);
                    entry.count_mode_and_flags(self.mode.into(), portable(self.flags));
                    entry.mark_active();
                }
                CountedAs::Untracked(kind) if error == 0 => slot.writer.untracked().add_open(kind),
                CountedAs::Untracked(_) => {}
            }
            (error == 0).then(|| fd_table::opened(fd, counted_as, self.start))
        });
    }
}

/// The bits of [`Counter::OPEN_FLAGS`].
#[inline]
fn portable(flags: c_int) -> i64 {
    let bits = [
        (O_APPEND, open_flags::APPEND),
        (O_TRUNC, open_flags::TRUNCATE),
        (O_EXCL, open_flags::EXCLUSIVE),
        (libc::O_DSYNC, open_flags::DATA_SYNC),
        (libc::O_SYNC, open_flags::SYNC),
        (libc::O_DIRECT, open_flags::DIRECT),
    ];
    bits.into_iter().filter(|&(theirs, _)| flags & theirs == theirs).fold(0, |all, (_, ours)| all | ours)
}

/// # Safety
/// `real` gives the path to the kernel.
#[inline(always)]
pub(super) unsafe fn open_path<R: ReturnValue + Into<i64>>(
    at: PathAt,
    flags: c_int,
    mode: mode_t,
    real: impl FnOnce() -> R,
) -> R {
    let is_unnamed = flags & O_TMPFILE == O_TMPFILE;
    let opening = Opening {
        layer: Layer::POSIX,
        at: (!is_unnamed).then_some(at),
        start: InitialOffset { at_zero: true, appends: flags & O_APPEND != 0 },
        mode: if flags & O_CREAT != 0 || is_unnamed { mode & 0o7777 } else { 0 },
        flags,
    };
    // SAFETY: as the caller promises.
    if let Some(setup) = counting::in_fresh_child().filter(|setup| unsafe { is_untracked_null(setup, at.1) })
    {
        let fd = real();
        if !fd.failed() {
            fd_table::opened(fd.into() as c_int, CountedAs::Untracked(Untracked::Excluded), opening.start);
            setup.fork_local.null_opens.fetch_add(1, Relaxed);
        }
        return fd;
    }
    // SAFETY: as the caller promises.
    unsafe { opening.run(real, |fd| fd.into() as c_int) }
}

/// # Safety
/// No thread unmaps or changes `path` during the call.
#[cold]
unsafe fn is_untracked_null(setup: &Setup, path: Path) -> bool {
    const NULL: &[u8] = b"/dev/null";
    // With no slash and no folder to start from, the kernel reads the rest and looks nothing up.
    let rest = path.wrapping_add(1);
    let is_readable = !rest.addr().is_multiple_of(4096) && probe_path(-1, rest) == libc::EBADF;
    // SAFETY: the kernel has read all but the first byte, which lies in the same page as the second.
    is_readable
        && unsafe { c_string(path) } == Some(NULL)
        && !setup.settings.tracked_paths.tracks(NULL, || true)
}

/// # Safety
/// `real` fills the template in and opens it.
unsafe fn open_temporary(template: Path, suffix: c_int, flags: c_int, real: impl FnOnce() -> c_int) -> c_int {
    // SAFETY: as the caller promises.
    unsafe {
        named_at_random(
            template,
            suffix,
            open_path(PathAt::cwd(template), flags | O_RDWR | O_CREAT | O_EXCL, 0o600, real),
        )
    }
}

/// Notes where a temporary name is random, so that two runs can be compared.
///
/// # Safety
/// `result` is that of a call that filled the template in, up to its last `suffix` bytes, and made that file.
pub(super) unsafe fn named_at_random<R: ReturnValue>(template: Path, suffix: c_int, result: R) -> R {
    if !result.failed() {
        let tail = "XXXXXX".len() as i64 + i64::from(suffix);
        counting::with_slot(|slot| {
            // SAFETY: as the caller promises.
            let file = unsafe { PathAt::cwd(template).file(slot, 0) };
            file.map(|file| slot.entry(file, Layer::POSIX).count(Counter::RANDOM_NAME_TAIL, tail))
        });
    }
    result
}

/// A call that closes `fd`, even if it fails.
#[inline(always)]
pub(crate) fn closing<R: ReturnValue>(fd: c_int, layer: Layer, real: impl FnOnce() -> R) -> R {
    let Some(CountedAs::File(file)) = fd_table::forget(fd) else { return real() };
    last_look::before_close(file, layer, fd);
    counted(layer, Activity::Metadata, file.id(), real, |slot, span, error| {
        let entry = slot.entry(file, layer);
        if layer == Layer::STDIO {
            entry.flushed(span);
        }
        if error == 0 { entry.close(span) } else { call::failed(entry, Counter::FAILED_OTHERS, span, error) }
    })
}

pub(super) fn closing_range<R>(first: c_uint, last: c_uint, flags: c_int, real: impl FnOnce() -> R) -> R {
    if flags as c_uint & libc::CLOSE_RANGE_CLOEXEC == 0 {
        fd_table::forget_range(first, last);
    }
    real()
}

/// `real` closes `copy` first, as when a shell undoes a redirect.
fn duplicate_over(fd: c_int, copy: c_int, real: impl FnOnce() -> c_int) -> c_int {
    if let Some((descriptor, CountedAs::File(file))) = fd_table::known(copy) {
        last_look::before_unseen_close(copy, descriptor, file);
    }
    duplicate(fd, real)
}

/// `real` returns the duplicate.
pub(super) fn duplicate<R: ReturnValue + Into<i64>>(fd: c_int, real: impl FnOnce() -> R) -> R {
    let original = fd_table::known(fd);
    let real = || {
        let result = real();
        if !result.failed() {
            fd_table::duplicated(original, result.into() as c_int);
        }
        result
    };
    let Some((_, CountedAs::File(file))) = original else { return real() };
    counted(Layer::POSIX, Activity::Metadata, file.id(), real, |slot, span, error| {
        let entry = slot.entry(file, Layer::POSIX);
        if error != 0 {
            return call::failed(entry, Counter::FAILED_OTHERS, span, error);
        }
        entry.duplicate(span);
        entry.count(Counter::DUPS, 1);
    })
}

fn control(fd: c_int, command: c_int, argument: usize, real: impl FnOnce() -> c_int) -> c_int {
    match command {
        libc::F_DUPFD | libc::F_DUPFD_CLOEXEC => duplicate(fd, real),
        libc::F_GETLK
        | libc::F_SETLK
        | libc::F_SETLKW
        | libc::F_OFD_GETLK
        | libc::F_OFD_SETLK
        | libc::F_OFD_SETLKW => call::on_descriptor(fd, Effect::Handle(Counter::LOCKS), real),
        libc::F_SETFL => {
            let result = real();
            if let (0, Some((descriptor, counted_as))) = (result, fd_table::known(fd)) {
                descriptor.position.set_appends(argument as c_int & O_APPEND != 0);
                let flags = portable(argument as c_int & libc::O_DIRECT);
                if let Some(file) = counted_as.file().filter(|_| flags != 0) {
                    counting::with_slot(|slot| slot.entry(file, Layer::POSIX).count_mode_and_flags(0, flags));
                }
            }
            result
        }
        _ => real(),
    }
}

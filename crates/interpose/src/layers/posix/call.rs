//! Times a real call, finds the file that it was about, and counts it or its failure.

use std::ffi::{CStr, c_int};

use iotrace_counters::{Activity, Counter, Layer};
use iotrace_live::state::{Entry, File, Span};

use super::Path;
use crate::process::{CountedAs, Descriptor, Slot, counting, names, nesting};
use crate::sys::{ReturnValue, clock, errno, probe_path};

/// Makes the real call, and shows it as in progress meanwhile. The span is `None` while nothing is traced.
#[inline(always)]
pub(crate) fn timed<R>(
    layer: Layer,
    activity: Activity,
    subject: u64,
    real: impl FnOnce() -> R,
) -> (R, Option<Span>) {
    let Some(slot) = counting::slot() else { return (real(), None) };
    let now = clock::reader();
    let start = now();
    slot.writer.begin(layer, activity, subject, start);
    let result = real();
    let end = now();
    slot.writer.end(layer);
    nesting::current().add_inner_ticks(end.wrapping_sub(start));
    (result, Some(Span { start, end }))
}

/// Times the real call, and has `count` count it, given its span and its error, which is 0 after a success.
#[inline(always)]
pub(crate) fn counted<R: ReturnValue, T>(
    layer: Layer,
    activity: Activity,
    subject: u64,
    real: impl FnOnce() -> R,
    count: impl FnOnce(&'static Slot, Span, c_int) -> T,
) -> R {
    let (result, span) = timed(layer, activity, subject, real);
    if let Some(span) = span {
        let error = error_of(result);
        counting::with_slot(|slot| count(slot, span, error));
    }
    result
}

/// What a call that moves no data does to its file's counters.
#[derive(Clone, Copy)]
pub(crate) enum Effect {
    /// Looks at the file. A few of these don't make a process worth a log.
    Look(Counter),
    /// Lists the folder.
    List(Counter),
    /// Changes the file or its name.
    Change(Counter),
    Sync(Counter),
    /// Concerns only the descriptor.
    Handle(Counter),
}

impl Effect {
    fn activity(self) -> Activity {
        if matches!(self, Self::Sync(_)) { Activity::Sync } else { Activity::Metadata }
    }

    /// `error` is 0 if the call succeeded.
    #[inline(always)]
    pub(crate) fn count(self, entry: Entry, span: Span, error: c_int) {
        let (Self::Look(counter)
        | Self::List(counter)
        | Self::Change(counter)
        | Self::Sync(counter)
        | Self::Handle(counter)) = self;
        if error == 0 {
            if matches!(self, Self::Sync(_)) {
                entry.sync(span)
            } else {
                entry.meta(span)
            }
            entry.count(counter, 1);
            match self {
                Self::List(_) => entry.count(Counter::F_LIST_TIME, span.ticks()),
                Self::Change(Counter::UNLINKS) => entry.count(Counter::F_UNLINK_TIMESTAMP, span.end),
                _ => {}
            }
        } else {
            failed(entry, self.failure(), span, error);
        }
        match self {
            Self::Look(_) => entry.mark_lookup(),
            Self::List(Counter::LISTINGS) | Self::Change(_) | Self::Sync(_) => entry.mark_active(),
            Self::List(_) | Self::Handle(_) => {}
        }
    }

    fn failure(self) -> Counter {
        match self {
            Self::Look(_) => Counter::FAILED_STATS,
            Self::Sync(_) => Counter::FAILED_SYNCS,
            Self::List(_) | Self::Change(_) | Self::Handle(_) => Counter::FAILED_OTHERS,
        }
    }
}

#[cold]
pub(crate) fn failed(entry: Entry, kind: Counter, span: Span, error: c_int) {
    entry.failed(kind, span);
    entry.count(Counter::FAILED_NOT_FOUND, matches!(error, libc::ENOENT | libc::ENOTDIR).into());
}

/// Why a call failed; 0 if it did not.
#[inline(always)]
pub(crate) fn error_of(result: impl ReturnValue) -> c_int {
    // Some functions fail without a reason.
    if result.failed() { errno::get().max(1) } else { 0 }
}

/// A call on a descriptor.
#[inline]
pub(crate) fn on_descriptor<R: ReturnValue>(fd: c_int, effect: Effect, real: impl FnOnce() -> R) -> R {
    on_descriptor_with(fd, effect, real, error_of, |_, _, _| {})
}

/// `error` tells why a result is a failure, and `more` is given a result that is none.
#[inline]
pub(crate) fn on_descriptor_with<R: Copy>(
    fd: c_int,
    effect: Effect,
    real: impl FnOnce() -> R,
    error: impl FnOnce(R) -> c_int,
    more: impl FnOnce(R, &Descriptor, Entry),
) -> R {
    let Some((descriptor, CountedAs::File(file))) = names::lookup(fd) else { return real() };
    let (result, span) = timed(Layer::POSIX, effect.activity(), file.id(), real);
    if let Some(span) = span {
        let error = error(result);
        counting::with_slot(|slot| {
            let entry = slot.entry(file, Layer::POSIX);
            effect.count(entry, span, error);
            if error == 0 {
                more(result, descriptor, entry);
            }
        });
    }
    result
}

/// A path and the folder that it starts from. An empty path means the folder's descriptor itself.
#[derive(Clone, Copy)]
pub(crate) struct PathAt(pub(crate) c_int, pub(crate) Path);

impl PathAt {
    pub(crate) fn cwd(path: Path) -> Self {
        Self(libc::AT_FDCWD, path)
    }

    /// As [`counted`], for a call on this path.
    #[inline(always)]
    pub(super) fn counted<R: ReturnValue, T>(
        self,
        real: impl FnOnce() -> R,
        count: impl FnOnce(&Slot, Span, c_int) -> T,
    ) -> R {
        counted(Layer::POSIX, Activity::Path, self.1.addr() as u64, real, count)
    }

    /// The path, unless the call's `error` leaves it in doubt whether there is one.
    ///
    /// # Safety
    /// The program passed the path to a call that has just ended with `error`, as its first path if it failed.
    #[inline]
    pub(crate) unsafe fn text<'a>(self, error: c_int) -> Option<&'a [u8]> {
        let was_read = |error| {
            matches!(error, 0 | libc::ENOENT | libc::EEXIST | libc::ENOTDIR | libc::EACCES | libc::ELOOP)
        };
        if self.1.is_null() {
            return (self.0 != libc::AT_FDCWD).then_some(&[]);
        }
        // SAFETY: the kernel has read the string.
        (was_read(error) || was_read(probe_path(libc::AT_FDCWD, self.1)))
            .then(|| unsafe { CStr::from_ptr(self.1) }.to_bytes())
    }

    /// # Safety
    /// As for [`text`](Self::text).
    pub(crate) unsafe fn file(self, slot: &Slot, error: c_int) -> Option<&'static File> {
        // SAFETY: as the caller promises.
        unsafe { self.file_as(slot, error, false) }
    }

    /// As [`file`](Self::file), and as [`names::resolve_as`].
    ///
    /// # Safety
    /// As for [`text`](Self::text).
    pub(super) unsafe fn file_as(self, slot: &Slot, error: c_int, is_data: bool) -> Option<&'static File> {
        // SAFETY: as the caller promises.
        let counted_as = match unsafe { self.text(error) }? {
            [] => names::lookup_with(slot, self.0)?.1,
            path => names::resolve_as(slot, self.0, path, is_data),
        };
        counted_as.file()
    }
}

/// A call that names its file by a path.
///
/// # Safety
/// `real` gives that path to the kernel, before any other.
#[inline]
pub(crate) unsafe fn on_path<R: ReturnValue>(at: PathAt, effect: Effect, real: impl FnOnce() -> R) -> R {
    // SAFETY: as the caller promises.
    unsafe { on_path_with(at, effect, real, |_| {}) }
}

/// `more` is called if the call succeeded and the file is tracked.
///
/// # Safety
/// As for [`on_path`].
#[inline]
pub(crate) unsafe fn on_path_with<R: ReturnValue>(
    at: PathAt,
    effect: Effect,
    real: impl FnOnce() -> R,
    more: impl FnOnce(Entry),
) -> R {
    at.counted(real, |slot, span, error| {
        let is_data = error == 0 && matches!(effect, Effect::Change(_));
        // SAFETY: as the caller promises.
        let entry = slot.entry(unsafe { at.file_as(slot, error, is_data) }?, Layer::POSIX);
        effect.count(entry, span, error);
        (error == 0).then(|| more(entry))
    })
}

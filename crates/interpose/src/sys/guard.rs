//! Keeps our own panics from reaching the program.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use once_cell::race::OnceRef;

use super::errno;
use super::warning::warn;

static PANIC_LISTENER: OnceRef<'static, fn(&str)> = OnceRef::new();

/// Runs bookkeeping that leaves `errno` alone by itself. `None` if it panicked.
///
/// Never put a real call in here: catching would stop cancellation and C++ exceptions.
#[inline(always)]
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> Option<T> {
    // Counters are valid at every instant, so a panic leaves nothing half done that matters.
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| report_panic()).ok()
}

/// As [`catch_panic`], and keeps `errno`: for bookkeeping that calls into other libraries.
#[inline]
pub(crate) fn isolated<T>(work: impl FnOnce() -> T) -> Option<T> {
    errno::preserved(|| catch_panic(work))
}

/// `listener` gets the text of the warning about the first panic.
pub(crate) fn set_panic_listener(listener: &'static fn(&str)) {
    let _ = PANIC_LISTENER.set(listener);
}

#[cold]
fn report_panic() {
    static REPORTED: AtomicBool = AtomicBool::new(false);
    if !REPORTED.swap(true, Relaxed) {
        let text =
            "an internal error in iotrace kept some calls from being counted; the program is not affected";
        warn(format_args!("{text}"));
        PANIC_LISTENER.get().inspect(|listener| listener(text));
    }
}

/// Panics in a build that was made to show that a panic does no harm.
#[inline(always)]
pub(crate) fn panic_if_testing() {
    #[cfg(feature = "panics")]
    {
        static CALLS: std::sync::atomic::AtomicUsize = std::sync::atomic::AtomicUsize::new(0);
        assert!(CALLS.fetch_add(1, Relaxed) % 3 != 2, "every third count fails in this build");
    }
}

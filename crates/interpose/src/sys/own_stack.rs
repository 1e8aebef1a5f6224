//! Runs our heavier work on a stack of our own: the program's may be tiny, or a signal handler's.
//!
//! It is also how we survive running out of memory, on which Rust would abort: the allocator abandons the stack.
//! So any allocation may be the end of the work, with no destructor run. While it allocates, work that runs here must
//! hold no lock, and must have lent nothing on its stack to what outlives it, such as a thread or a pending request.
#![allow(unsafe_code)]

use std::cell::{Cell, UnsafeCell};
use std::ffi::c_void;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

use rustix::mm::{MprotectFlags, mprotect};

use super::tls::zeroed_thread_local;
use super::{arch, errno, guard, pages, signals};

const SMALL_LEN: usize = 96 << 10;
const GUARD_LEN: usize = 64 << 10;

#[repr(align(16))]
struct SmallStack(UnsafeCell<[u8; SMALL_LEN]>);

// SAFETY: only the holder of `SMALL_IN_USE` touches it.
unsafe impl Sync for SmallStack {}

static SMALL: SmallStack = SmallStack(UnsafeCell::new([0; SMALL_LEN]));
static SMALL_IN_USE: AtomicBool = AtomicBool::new(false);

// The stack pointer to go back to from a stack of ours; 0 while on the program's.
// SAFETY: zeroes are a valid number, and a cell is not `Sync`.
zeroed_thread_local!(unsafe fn stack_exit() -> &Cell<usize>, as "iotrace_stack_exit");

/// For setting up, with signals blocked. `None` if memory ran out or `work` panicked.
pub(crate) fn run_small<T>(work: impl FnOnce() -> T) -> Option<T> {
    signals::blocked(|| run_small_unguarded(work))
}

/// As [`run_small`], for a caller that has blocked signals.
pub(crate) fn run_small_unguarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    if SMALL_IN_USE.swap(true, Acquire) {
        return run(SMALL_LEN, work);
    }
    // SAFETY: the flag makes the stack ours.
    let result = unsafe { run_below(SMALL.0.get().cast::<u8>().wrapping_add(SMALL_LEN), work) };
    SMALL_IN_USE.store(false, Release);
    result
}

/// On a fresh stack of `len` bytes. `None` if memory ran out or `work` panicked.
pub(crate) fn run<T>(len: usize, work: impl FnOnce() -> T) -> Option<T> {
    let bottom = pages::map(GUARD_LEN + len)?;
    // SAFETY: the mapping is ours alone, and nothing runs on it once `run_below` has returned.
    unsafe {
        let _ = mprotect(bottom.cast(), GUARD_LEN, MprotectFlags::empty());
        let result = run_below(bottom.add(GUARD_LEN + len), work);
        pages::unmap(bottom, GUARD_LEN + len);
        result
    }
}

/// # Safety
/// `top` is the aligned end of an unused stack.
unsafe fn run_below<T>(top: *mut u8, work: impl FnOnce() -> T) -> Option<T> {
    unsafe extern "C" fn enter(task: *mut c_void) {
        // SAFETY: this is the pointer to the closure below, which outlives the call.
        guard::catch_panic(unsafe { &mut **task.cast::<&mut dyn FnMut()>() });
    }
    let (mut work, mut result) = (Some(work), None);
    let mut task: &mut dyn FnMut() = &mut || result = work.take().map(|work| work());
    let (exit, outer) = (stack_exit(), stack_exit().get());
    // SAFETY: the caller vouches for the stack, and `enter` lets nothing unwind.
    errno::preserved(|| unsafe { arch::call_on_stack((&raw mut task).cast(), enter, top, exit.as_ptr()) });
    exit.set(outer);
    result
}

/// Gives up the work that this thread is doing on a stack of ours. Returns if there is none.
///
/// # Safety
/// That work is in the middle of an allocation, where this module lets it be given up.
pub(crate) unsafe fn abandon() {
    let exit = stack_exit().get();
    if exit != 0 {
        // SAFETY: `run_below` puts the outer value back before it returns, so `exit` is that of the innermost call
        // that is still waiting on this thread. The skipped frames only leak what they own: in an allocation,
        // nothing depends on their destructors or refers to them.
        unsafe { arch::leave_stack(exit) }
    }
}

//! Lets a cancellation or a C++ exception pass through our frames, wherever it finds them.
//!
//! Out of a real call it passes anyway. But an asynchronous cancellation, or a signal handler that ends its thread
//! or throws, may start at any instruction. Rust aborts if that is no call, or lies where we catch our panics.
//! So `build.rs` has the linker put this in front of the routine that an unwinder consults for each Rust frame.
//! It lets a frame drop things only on the way out of a real call. Our own work may have been stopped halfway through
//! changing a value, such as a `Vec` whose old block is already freed.
//!
//! We don't link `libgcc_s`: loaded first, the system's copy would displace a newer one that a plug-in brings. Our
//! own panics use a hidden, static copy, and whatever Rust asks about another unwinder's frame goes to that one.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::{CStr, c_int, c_void};

use super::tls::zeroed_thread_local;
use super::{arch, dynlink};

const SEARCH_PHASE: c_int = 1;
const NEXT_FRAME: c_int = 0;
const STOP: c_int = 4;
const CONTINUE_UNWIND: c_int = 8;

type Frame = *mut c_void;
type Exception = *mut c_void;
type Visitor = unsafe extern "C" fn(Frame, *mut c_void) -> c_int;

/// What this thread knows of unwinders other than ours. Each is given by an address in its code, or 0.
struct Unwinders {
    /// The one that is asking about a frame right now.
    asking: Cell<usize>,
    /// The one that last had us drop things.
    waiting: Cell<usize>,
    /// The panic that ours last asked about. It lies in our own heap, and so is never taken for another exception.
    own_panic: Cell<Exception>,
}

// SAFETY: zeroes are valid numbers and pointers, and cells are not `Sync`.
zeroed_thread_local!(unsafe fn unwinders() -> &Unwinders, as "iotrace_unwinders");

fn waiting_with(exception: Exception) -> usize {
    if unwinders().own_panic.get() == exception { 0 } else { unwinders().waiting.get() }
}

/// Sends Rust's calls of these functions to `$unwinder`, or to our own if that is 0.
macro_rules! forward {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? => $unwinder:expr;)*) => {
        const FORWARDED: &[&CStr] = &[$(dynlink::c_name(concat!(stringify!($name), "\0"))),*];
        $(
            std::arch::global_asm!(concat!(".hidden __wrap_", stringify!($name)));

            #[allow(non_snake_case)]
            #[unsafe(export_name = concat!("__wrap_", stringify!($name)))]
            unsafe extern "C-unwind" fn $name($($argument: $type),*) $(-> $result)? {
                type Function = unsafe extern "C-unwind" fn($($type),*) $(-> $result)?;
                unsafe extern "C-unwind" {
                    #[link_name = concat!("__real_", stringify!($name))]
                    fn own($($argument: $type),*) $(-> $result)?;
                }
                let name = const { dynlink::c_name(concat!(stringify!($name), "\0")) };
                // SAFETY: every unwinder's function of this name has this type, and gets what that unwinder made.
                unsafe {
                    match dynlink::defined_beside($unwinder, name) {
                        Some(address) => std::mem::transmute::<usize, Function>(address)($($argument),*),
                        None => own($($argument),*),
                    }
                }
            }
        )*
    };
}

// `build.rs` lists these too.
forward! {
    fn _Unwind_Backtrace(visitor: Visitor, argument: *mut c_void) -> c_int => unwinders().asking.get();
    fn _Unwind_GetCFA(frame: Frame) -> usize => unwinders().asking.get();
    fn _Unwind_GetIPInfo(frame: Frame, interrupted: *mut c_int) -> usize => unwinders().asking.get();
    fn _Unwind_GetLanguageSpecificData(frame: Frame) -> usize => unwinders().asking.get();
    fn _Unwind_GetRegionStart(frame: Frame) -> usize => unwinders().asking.get();
    fn _Unwind_GetTextRelBase(frame: Frame) -> usize => unwinders().asking.get();
    fn _Unwind_GetDataRelBase(frame: Frame) -> usize => unwinders().asking.get();
    fn _Unwind_SetGR(frame: Frame, register: c_int, value: usize) => unwinders().asking.get();
    fn _Unwind_SetIP(frame: Frame, address: usize) => unwinders().asking.get();
    fn _Unwind_Resume(exception: Exception) -> ! => waiting_with(exception);
}

std::arch::global_asm!(".hidden __wrap_rust_eh_personality");

unsafe extern "C" {
    fn __real_rust_eh_personality(
        version: c_int,
        actions: c_int,
        class: u64,
        exception: Exception,
        frame: Frame,
    ) -> c_int;
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_rust_eh_personality() {
    arch::jump_with_caller!(personality)
}

unsafe extern "C" fn personality(
    version: c_int,
    actions: c_int,
    class: u64,
    exception: Exception,
    frame: Frame,
    caller: usize,
) -> c_int {
    // SAFETY: these are the unwinder's own arguments, and a search changes nothing.
    let ask_rust =
        |actions, frame| unsafe { __real_rust_eh_personality(version, actions, class, exception, frame) };
    // SAFETY: the asking unwinder made this frame, and makes those of its callers.
    let only_drops = || unsafe {
        holds_up_to_wrapper(frame, |frame| {
            !location_of(frame).is_interrupted && ask_rust(SEARCH_PHASE, frame) == CONTINUE_UNWIND
        })
    };
    // An unwinder that is linked statically hides its functions.
    // SAFETY: the caller's code is running.
    let can_be_asked =
        || FORWARDED.iter().all(|name| unsafe { dynlink::defined_beside(caller, name) }.is_some());
    // SAFETY: as above.
    let unwinder = if unsafe { dynlink::is_ours(caller) } { 0 } else { caller };
    let interrupted = unwinders().asking.replace(unwinder);
    let answer = if unwinder == 0 {
        unwinders().own_panic.set(exception);
        ask_rust(actions, frame)
    } else if actions & SEARCH_PHASE == 0 && can_be_asked() && only_drops() {
        // Our own work always lies below a frame that catches panics, and a real call never does.
        unwinders().waiting.set(unwinder);
        ask_rust(actions, frame)
    } else {
        // The frame is left as a `longjmp` would leave it, which all our code must bear anyway.
        CONTINUE_UNWIND
    };
    unwinders().asking.set(interrupted);
    answer
}

struct FrameLocation {
    code: usize,
    stack: usize,
    /// A signal stopped it there, so it need not be at a call.
    is_interrupted: bool,
}

/// # Safety
/// The unwinder that is asking made `frame`.
unsafe fn location_of(frame: Frame) -> FrameLocation {
    let mut interrupted = 0;
    // SAFETY: as the caller promises.
    let (code, stack) = unsafe { (_Unwind_GetIPInfo(frame, &raw mut interrupted), _Unwind_GetCFA(frame)) };
    FrameLocation { code, stack, is_interrupted: interrupted != 0 }
}

/// Whether `test` holds for `first` and each of its callers, as long as they are ours.
///
/// # Safety
/// The unwinder that is asking made `first`.
unsafe fn holds_up_to_wrapper(first: Frame, test: impl Fn(Frame) -> bool) -> bool {
    unsafe extern "C" fn visit(frame: Frame, step: *mut c_void) -> c_int {
        // SAFETY: this is the pointer to the closure below, which outlives the walk.
        unsafe { (*step.cast::<&mut dyn FnMut(Frame) -> c_int>())(frame) }
    }
    // SAFETY: as the caller promises.
    let (first, mut is_reached, mut holds) = (unsafe { location_of(first) }, false, false);
    let mut step: &mut dyn FnMut(Frame) -> c_int = &mut |frame| {
        // SAFETY: the walk below is that same unwinder's.
        let location = unsafe { location_of(frame) };
        is_reached |= (location.code, location.stack) == (first.code, first.stack);
        if !is_reached {
            return NEXT_FRAME;
        }
        // SAFETY: the code of a frame on this stack is running.
        holds = !unsafe { dynlink::is_ours(location.code) };
        if holds || !test(frame) { STOP } else { NEXT_FRAME }
    };
    // SAFETY: `visit` takes the pointer for what it is.
    unsafe { _Unwind_Backtrace(visit, (&raw mut step).cast()) };
    holds
}

//! What stable Rust can't say: static thread-local storage, the cycle counter, a change of stack, and variadics.
#![allow(unsafe_code)]

#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
mod native;

use std::arch::naked_asm;
use std::ffi::c_void;

pub(crate) use native::{
    FRAME_REGISTERS, VaList, call_then_jump, call_with_va_list, cycles, has_steady_cycles, jump_with_caller,
    stack_pointer, thread_local_address, without_signature,
};

/// Where a function is, with what it takes to find its callers.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub(crate) code: usize,
    /// The values of [`FRAME_REGISTERS`].
    pub(crate) registers: [usize; 4],
}

#[inline(always)]
pub(crate) fn position() -> Position {
    let (code, registers) = native::code_and_registers();
    Position { code, registers }
}

/// Calls `function(argument)` on the stack that ends at `top`, and stores the stack pointer to return to in `exit`.
///
/// # Safety
/// `top` is aligned to 16, and the stack is large enough and otherwise unused.
#[unsafe(naked)]
pub(crate) unsafe extern "C" fn call_on_stack(
    argument: *mut c_void,
    function: unsafe extern "C" fn(*mut c_void),
    top: *mut u8,
    exit: *mut usize,
) {
    naked_asm!(native::save_and_call!(), native::restore_and_return!())
}

/// Makes [`call_on_stack`] return at once.
///
/// # Safety
/// `exit` was stored by a call on this thread that has not returned. The frames on the other stack are leaked.
#[unsafe(naked)]
pub(crate) unsafe extern "C" fn leave_stack(exit: usize) -> ! {
    naked_asm!(native::take_stack!(), native::restore_and_return!())
}

impl VaList {
    /// # Safety
    /// The next argument is an integer or a pointer.
    pub(crate) unsafe fn next_word(&mut self) -> usize {
        let word = self.next_register().unwrap_or_else(|| {
            let word = self.stack;
            self.stack = word.wrapping_add(1);
            word
        });
        // SAFETY: the caller passed that argument.
        unsafe { *word }
    }
}

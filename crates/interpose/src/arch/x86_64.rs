//! The System V ABI on x86_64.

use std::arch::{asm, naked_asm};
use std::ffi::c_void;

use iotrace_logfmt::live::system::read_start;

/// This thread's zero-initialised block.
#[inline(always)]
pub(crate) fn thread_block() -> *mut u8 {
    let block;
    // SAFETY: the initial-exec sequence; it reads only the GOT and the thread pointer.
    unsafe {
        asm!(
            "mov {0}, qword ptr fs:[0]",
            "add {0}, qword ptr [rip + iotrace_thread_block@GOTTPOFF]",
            out(reg) block,
            options(nostack, pure, nomem),
        );
    }
    block
}

#[inline(always)]
pub(crate) fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: reads a register.
    unsafe { asm!("mov {}, rsp", out(reg) pointer, options(nostack, nomem, preserves_flags)) };
    pointer
}

#[inline(always)]
pub(crate) fn cycles() -> i64 {
    // SAFETY: every x86_64 processor has the instruction.
    unsafe { std::arch::x86_64::_rdtsc() as i64 }
}

/// The kernel offers the counter as a clock only while it is steady and agrees among cores.
pub(crate) fn has_steady_cycles() -> bool {
    let mut buffer = [0; 256];
    read_start(c"/sys/devices/system/clocksource/clocksource0/available_clocksource", &mut buffer)
        .is_some_and(|clocks| clocks.split(u8::is_ascii_whitespace).any(|clock| clock == b"tsc"))
}

macro_rules! restore_and_return {
    () => {
        "pop r15; pop r14; pop r13; pop r12; pop rbx; pop rbp; ret"
    };
}

/// Calls `function(argument)` on the stack that ends at `top`, and stores the way back in `exit`.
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
    naked_asm!(
        "push rbp; push rbx; push r12; push r13; push r14; push r15",
        "mov [rcx], rsp; mov rbx, rsp; mov rsp, rdx",
        "call rsi",
        "mov rsp, rbx",
        restore_and_return!(),
    )
}

/// Makes [`call_on_stack`] return at once.
///
/// # Safety
/// `exit` was stored by a call on this thread that has not returned. The frames on the other stack are leaked.
#[unsafe(naked)]
pub(crate) unsafe extern "C" fn leave_stack(exit: usize) -> ! {
    naked_asm!("mov rsp, rdi", restore_and_return!())
}

#[repr(C)]
pub(crate) struct VaList {
    integer_offset: u32,
    float_offset: u32,
    stack: *const usize,
    registers: *const usize,
}

impl VaList {
    /// # Safety
    /// The next argument is an integer or a pointer.
    pub(crate) unsafe fn next_word(&mut self) -> usize {
        let from_register = self.integer_offset < 48;
        let word = if from_register {
            self.registers.wrapping_byte_add(self.integer_offset as usize)
        } else {
            self.stack
        };
        if from_register {
            self.integer_offset += 8;
        } else {
            self.stack = self.stack.wrapping_add(1);
        }
        // SAFETY: the caller passed that argument.
        unsafe { *word }
    }
}

/// The body of a naked function that gives all its arguments to `$function` as one `&mut VaList`.
macro_rules! call_with_va_list {
    ($function:path) => {
        ::std::arch::naked_asm!(
            ".cfi_startproc",
            "sub rsp, 216",
            ".cfi_def_cfa_offset 224",
            "mov [rsp + 32], rdi; mov [rsp + 40], rsi; mov [rsp + 48], rdx",
            "mov [rsp + 56], rcx; mov [rsp + 64], r8; mov [rsp + 72], r9",
            "movups [rsp + 80], xmm0; movups [rsp + 96], xmm1; movups [rsp + 112], xmm2; movups [rsp + 128], xmm3",
            "movups [rsp + 144], xmm4; movups [rsp + 160], xmm5; movups [rsp + 176], xmm6; movups [rsp + 192], xmm7",
            "mov dword ptr [rsp], 0; mov dword ptr [rsp + 4], 48",
            "lea rax, [rsp + 224]; mov [rsp + 8], rax",
            "lea rax, [rsp + 32]; mov [rsp + 16], rax",
            "mov rdi, rsp",
            "call {}",
            "add rsp, 216",
            ".cfi_def_cfa_offset 8",
            "ret",
            ".cfi_endproc",
            sym $function,
        )
    };
}
pub(crate) use call_with_va_list;

/// The body of a naked function without arguments that jumps to the address that `$function` returns.
macro_rules! call_then_jump {
    ($function:path) => {
        ::std::arch::naked_asm!("push rax", "call {}", "pop rcx", "jmp rax", sym $function)
    };
}
pub(crate) use call_then_jump;

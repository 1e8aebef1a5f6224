//! The System V ABI on x86_64.

use std::arch::asm;

use iotrace_live::system::read_start;

/// The address of this thread's instance of `$symbol`, by the initial-exec sequence.
macro_rules! thread_local_address {
    ($symbol:expr) => {{
        let address: *const u8;
        ::std::arch::asm!(
            "mov {0}, qword ptr fs:[0]",
            concat!("add {0}, qword ptr [rip + ", $symbol, "@GOTTPOFF]"),
            out(reg) address,
            options(nostack, pure, nomem),
        );
        address
    }};
}
pub(crate) use thread_local_address;

#[inline(always)]
pub(crate) fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: reads a register.
    unsafe { asm!("mov {}, rsp", out(reg) pointer, options(nostack, nomem, preserves_flags)) };
    pointer
}

/// DWARF's numbers of the stack pointer, the two registers that compilers find frames by, and the return address.
pub(crate) const FRAME_REGISTERS: [u16; 4] = [7, 6, 3, 16];

#[inline(always)]
pub(super) fn code_and_registers() -> (usize, [usize; 4]) {
    let (code, stack, frame, base);
    // SAFETY: reads registers.
    unsafe {
        asm!(
            "lea rax, [rip]; mov rcx, rsp; mov rdx, rbp; mov rsi, rbx",
            out("rax") code, out("rcx") stack, out("rdx") frame, out("rsi") base,
            options(nostack, nomem, preserves_flags),
        )
    };
    (code, [stack, frame, base, 0])
}

/// A return address from the stack, which some processors sign.
pub(crate) fn without_signature(address: usize) -> usize {
    address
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

macro_rules! save_and_call {
    () => {
        "push rbp; push rbx; push r12; push r13; push r14; push r15
         mov [rcx], rsp; mov rbx, rsp; mov rsp, rdx
         call rsi
         mov rsp, rbx"
    };
}

macro_rules! take_stack {
    () => {
        "mov rsp, rdi"
    };
}

macro_rules! restore_and_return {
    () => {
        "pop r15; pop r14; pop r13; pop r12; pop rbx; pop rbp; ret"
    };
}
pub(super) use {restore_and_return, save_and_call, take_stack};

#[repr(C)]
pub(crate) struct VaList {
    integer_offset: u32,
    float_offset: u32,
    pub(super) stack: *const usize,
    registers: *const usize,
}

impl VaList {
    pub(super) fn next_register(&mut self) -> Option<*const usize> {
        let offset = Some(self.integer_offset).filter(|&offset| offset < 48)?;
        self.integer_offset += 8;
        Some(self.registers.wrapping_byte_add(offset as usize))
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

/// The body of a naked function of up to two arguments that jumps to the address that `$function` returns for them.
macro_rules! call_then_jump {
    ($function:path) => {
        ::std::arch::naked_asm!("push rdi; push rsi; push rax", "call {}", "pop rcx; pop rsi; pop rdi", "jmp rax", sym $function)
    };
}
pub(crate) use call_then_jump;

/// The body of a naked function of five arguments that jumps to `$function`, with its return address as a sixth.
macro_rules! jump_with_caller {
    ($function:path) => {
        ::std::arch::naked_asm!("mov r9, [rsp]", "jmp {}", sym $function)
    };
}
pub(crate) use jump_with_caller;

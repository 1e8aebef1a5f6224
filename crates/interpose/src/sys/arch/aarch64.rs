//! The procedure call standard of aarch64. Each item does what its namesake for x86_64 does.

use std::arch::asm;

macro_rules! thread_local_address {
    ($symbol:expr) => {{
        let address: *const u8;
        ::std::arch::asm!(
            "mrs {0}, tpidr_el0",
            concat!("adrp {1}, :gottprel:", $symbol),
            concat!("ldr {1}, [{1}, #:gottprel_lo12:", $symbol, "]"),
            "add {0}, {0}, {1}",
            out(reg) address,
            out(reg) _,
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
    unsafe { asm!("mov {}, sp", out(reg) pointer, options(nostack, nomem, preserves_flags)) };
    pointer
}

pub(crate) const FRAME_REGISTERS: [u16; 4] = [31, 29, 19, 30];

#[inline(always)]
pub(super) fn code_and_registers() -> (usize, [usize; 4]) {
    let (code, stack, frame, base, link);
    // SAFETY: reads registers.
    unsafe {
        asm!(
            "adr x0, .; mov x1, sp; mov x2, x29; mov x3, x19; mov x4, x30",
            out("x0") code, out("x1") stack, out("x2") frame, out("x3") base, out("x4") link,
            options(nostack, nomem, preserves_flags),
        )
    };
    (code, [stack, frame, base, link])
}

pub(crate) fn without_signature(mut address: usize) -> usize {
    // SAFETY: this is `xpaclri`, which changes only that register, and which older processors pass over.
    unsafe { asm!("hint #7", inout("x30") address, options(nostack, nomem, preserves_flags)) };
    address
}

#[inline(always)]
pub(crate) fn cycles() -> i64 {
    let count;
    // SAFETY: Linux lets every process read the virtual counter.
    unsafe { asm!("mrs {}, cntvct_el0", out(reg) count, options(nostack, nomem, preserves_flags)) };
    count
}

/// The architecture requires a steady counter.
pub(crate) fn has_steady_cycles() -> bool {
    true
}

macro_rules! save_and_call {
    () => {
        "stp x29, x30, [sp, #-160]!; stp x19, x20, [sp, #16]; stp x21, x22, [sp, #32]; stp x23, x24, [sp, #48]
         stp x25, x26, [sp, #64]; stp x27, x28, [sp, #80]; stp d8, d9, [sp, #96]; stp d10, d11, [sp, #112]
         stp d12, d13, [sp, #128]; stp d14, d15, [sp, #144]
         mov x19, sp; str x19, [x3]; mov sp, x2
         blr x1
         mov sp, x19"
    };
}

macro_rules! take_stack {
    () => {
        "mov sp, x0"
    };
}

macro_rules! restore_and_return {
    () => {
        "ldp x19, x20, [sp, #16]; ldp x21, x22, [sp, #32]; ldp x23, x24, [sp, #48]; ldp x25, x26, [sp, #64]
         ldp x27, x28, [sp, #80]; ldp d8, d9, [sp, #96]; ldp d10, d11, [sp, #112]; ldp d12, d13, [sp, #128]
         ldp d14, d15, [sp, #144]; ldp x29, x30, [sp], #160; ret"
    };
}
pub(super) use {restore_and_return, save_and_call, take_stack};

#[repr(C)]
pub(crate) struct VaList {
    pub(super) stack: *const usize,
    integers_end: *const usize,
    floats_end: *const usize,
    integer_offset: i32,
    float_offset: i32,
}

impl VaList {
    pub(super) fn next_register(&mut self) -> Option<*const usize> {
        let offset = Some(self.integer_offset).filter(|&offset| offset < 0)?;
        self.integer_offset += 8;
        Some(self.integers_end.wrapping_byte_offset(offset as isize))
    }
}

macro_rules! call_with_va_list {
    ($function:path) => {
        ::std::arch::naked_asm!(
            ".cfi_startproc",
            "stp x29, x30, [sp, #-240]!",
            ".cfi_def_cfa_offset 240; .cfi_offset x29, -240; .cfi_offset x30, -232",
            "mov x29, sp",
            "stp q0, q1, [sp, #48]; stp q2, q3, [sp, #80]; stp q4, q5, [sp, #112]; stp q6, q7, [sp, #144]",
            "stp x0, x1, [sp, #176]; stp x2, x3, [sp, #192]; stp x4, x5, [sp, #208]; stp x6, x7, [sp, #224]",
            "add x9, sp, #240; stp x9, x9, [sp, #16]",
            "add x9, sp, #176; str x9, [sp, #32]",
            "mov w9, #-64; mov w10, #-128; stp w9, w10, [sp, #40]",
            "add x0, sp, #16",
            "bl {}",
            "ldp x29, x30, [sp], #240",
            ".cfi_def_cfa_offset 0; .cfi_restore x29; .cfi_restore x30",
            "ret",
            ".cfi_endproc",
            sym $function,
        )
    };
}
pub(crate) use call_with_va_list;

macro_rules! call_then_jump {
    ($function:path) => {
        ::std::arch::naked_asm!(
            "stp x29, x30, [sp, #-32]!",
            "stp x0, x1, [sp, #16]",
            "bl {}",
            "mov x16, x0",
            "ldp x0, x1, [sp, #16]",
            "ldp x29, x30, [sp], #32",
            "br x16",
            sym $function,
        )
    };
}
pub(crate) use call_then_jump;

macro_rules! jump_with_caller {
    ($function:path) => {
        ::std::arch::naked_asm!("mov x5, x30", "b {}", sym $function)
    };
}
pub(crate) use jump_with_caller;

//! Reads memory at addresses that may be wrong, or in a mapped file that has been cut short or has gone stale.

use std::cell::Cell;

use crate::sys::errno;

/// No page is smaller.
const BLOCK: usize = 4096;

/// Serves one walk: it remembers which blocks could be read.
pub(super) struct Memory {
    readable: [Cell<usize>; 64],
}

/// A type of which any bits are a value.
pub(super) trait AnyBits: Copy {}
impl AnyBits for u8 {}
impl AnyBits for u32 {}
impl AnyBits for i32 {}
impl AnyBits for usize {}
impl AnyBits for libc::Elf64_Ehdr {}
impl AnyBits for libc::Elf64_Phdr {}
impl AnyBits for libc::Elf64_Sym {}
impl<T: AnyBits, const N: usize> AnyBits for [T; N] {}

impl Memory {
    /// # Safety
    /// Nothing that it is asked to read is unmapped between the kernel's check and the end of the walk.
    pub(super) unsafe fn new() -> Self {
        Self { readable: [const { Cell::new(usize::MAX) }; _] }
    }

    pub(super) fn read<T: AnyBits>(&self, address: usize) -> Option<T> {
        // SAFETY: the kernel has just read there, and any bits will do.
        self.has(address, size_of::<T>()).then(|| unsafe { (address as *const T).read_unaligned() })
    }

    /// The pointer at `offset` in a structure, unless it is null.
    pub(super) fn pointer(&self, structure: usize, offset: usize) -> Option<usize> {
        self.read(structure.wrapping_add(offset)).filter(|&pointer| pointer != 0)
    }

    /// For tables and strings that don't change.
    pub(super) fn bytes(&self, address: usize, len: usize) -> Option<&[u8]> {
        // SAFETY: the kernel has just read there.
        self.has(address, len).then(|| unsafe { std::slice::from_raw_parts(address as *const u8, len) })
    }

    pub(super) fn c_string(&self, address: usize, limit: usize) -> Vec<u8> {
        (0..limit)
            .map_while(|at| self.read::<u8>(address.wrapping_add(at)).filter(|&byte| byte != 0))
            .collect()
    }

    fn has(&self, address: usize, len: usize) -> bool {
        let Some(last) = address.checked_add(len.max(1) - 1).filter(|_| address >= BLOCK) else {
            return false;
        };
        (address / BLOCK..=last / BLOCK).all(|block| {
            let known = &self.readable[block % self.readable.len()];
            if known.get() != block && can_read(address.max(block * BLOCK) & !3) {
                known.set(block);
            }
            known.get() == block
        })
    }
}

/// Has the kernel compare a word there, as if to move none of a lock's waiters. Every sandbox and emulator allows that
/// call, and it needs no descriptor.
fn can_read(address: usize) -> bool {
    let (operation, nowhere) = (libc::FUTEX_CMP_REQUEUE | libc::FUTEX_PRIVATE_FLAG, 0_u32);
    // SAFETY: the kernel checks the address, and with counts of 0 it changes nothing.
    let compare = || unsafe {
        libc::syscall(libc::SYS_futex, address, operation, 0_usize, 0_usize, &raw const nowhere, 0_usize)
    };
    errno::preserved(|| compare() >= 0 || errno::get() == libc::EAGAIN)
}

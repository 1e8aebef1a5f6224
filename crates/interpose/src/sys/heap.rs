//! Our own allocator. The program's may be locked, broken or the very thing that called us.
//!
//! It takes no lock, so it works in signal handlers and fork children. Sizes are rounded up to a power of two,
//! and each size has a stack of free blocks. Small blocks are never returned to the kernel.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};
use std::cell::UnsafeCell;
use std::ptr::{self, null_mut};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use rustix::mm::MapFlags;

use super::{own_stack, pages};

const SMALLEST: usize = 16;
/// Larger blocks are mappings of their own.
const LARGEST: usize = 1 << 20;
/// Each size in use takes this much at least, and providing memory is most of what a rank adds to `MPI_Finalize`.
const REFILL: usize = 16 << 10;
const PAGE: usize = 4096;
/// A free list's head is an address and, above these bits, a count of changes that defeats ABA.
const ADDRESS_BITS: u32 = 48;

#[global_allocator]
static HEAP: Heap = Heap;
static FREE: [AtomicU64; LARGEST.ilog2() as usize + 1] = [const { AtomicU64::new(0) }; _];
/// Serves a short process without a system call.
static FIRST: Region<{ 128 << 10 }> = Region::new();
/// For when the kernel refuses and there is no way to give up, since Rust would abort the job.
static LAST: Region<{ 64 << 10 }> = Region::new();

#[repr(C, align(4096))]
struct Region<const LEN: usize> {
    bytes: UnsafeCell<[u8; LEN]>,
    used: AtomicUsize,
}

// SAFETY: `used` gives each byte to one owner.
unsafe impl<const LEN: usize> Sync for Region<LEN> {}

impl<const LEN: usize> Region<LEN> {
    const fn new() -> Self {
        Self { bytes: UnsafeCell::new([0; LEN]), used: AtomicUsize::new(0) }
    }

    fn take(&self, size: usize) -> Option<*mut u8> {
        let start = |used: usize| used.next_multiple_of(size.min(PAGE));
        let used = self
            .used
            .fetch_update(Relaxed, Relaxed, |used| Some(start(used) + size).filter(|&end| end <= LEN));
        Some(self.bytes.get().cast::<u8>().wrapping_add(start(used.ok()?)))
    }
}

fn block_size(layout: Layout) -> usize {
    layout.size().max(layout.align()).max(SMALLEST).next_power_of_two()
}

/// # Safety
/// `block` is the address of a small block.
unsafe fn link<'a>(block: u64) -> &'a AtomicU64 {
    // SAFETY: small blocks are aligned, and never unmapped.
    unsafe { &*ptr::with_exposed_provenance(block as usize) }
}

fn head_after(head: u64, block: u64) -> u64 {
    ((head >> ADDRESS_BITS) + 1) << ADDRESS_BITS | address(block)
}

fn address(head: u64) -> u64 {
    head & ((1 << ADDRESS_BITS) - 1)
}

// Acquire and release pass a block's content from the thread that frees it to the one that takes it.
fn pop(size: usize) -> Option<*mut u8> {
    // SAFETY: a head leads to a small block. If another thread has just taken that, its link is garbage, which the
    // count in the head makes us discard.
    let after = |head| head_after(head, unsafe { link(address(head)) }.load(Relaxed));
    let next = |head| (address(head) != 0).then(|| after(head));
    let head = FREE[size.ilog2() as usize].fetch_update(AcqRel, Acquire, next).ok()?;
    Some(ptr::with_exposed_provenance_mut(address(head) as usize))
}

/// # Safety
/// `block` is a small block of that size, which nothing uses any more.
unsafe fn push(size: usize, block: *mut u8) {
    let block = block.expose_provenance() as u64;
    let _ = FREE[size.ilog2() as usize].fetch_update(AcqRel, Acquire, |head| {
        // SAFETY: as the caller promises.
        unsafe { link(block) }.store(address(head), Relaxed);
        Some(head_after(head, block))
    });
}

fn refill(size: usize) -> Option<*mut u8> {
    // Linking small blocks touches every page, and populating at once is cheaper than a fault for each.
    let first =
        pages::map_with(if size <= PAGE { MapFlags::POPULATE } else { MapFlags::empty() }, size.max(REFILL))?;
    // Threads that start together all find the list empty. Only the first need keep its mapping.
    if let Some(block) = pop(size) {
        // SAFETY: nothing has seen the fresh mapping.
        unsafe { pages::unmap(first, size.max(REFILL)) };
        return Some(block);
    }
    // SAFETY: these are parts of the fresh mapping, beyond its first block.
    (size..REFILL).step_by(size).rev().for_each(|at| unsafe { push(size, first.add(at)) });
    Some(first)
}

struct Heap;

// SAFETY: a block is aligned to its size or to a page, and is handed out only while it is on no list.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let size = block_size(layout);
        let block = match size {
            _ if layout.align() > PAGE => None,
            ..=LARGEST => pop(size).or_else(|| FIRST.take(size)).or_else(|| refill(size)),
            _ => pages::map(layout.size()),
        };
        let last_resort = || {
            // SAFETY: this is an allocation, and it has changed nothing yet.
            unsafe { own_stack::abandon() };
            LAST.take(size).filter(|_| layout.align() <= PAGE)
        };
        block.or_else(last_resort).unwrap_or(null_mut())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: the caller promises a size that suits the alignment, and a block of ours with that layout.
        unsafe {
            let new_layout = Layout::from_size_align_unchecked(new_size, layout.align());
            if block_size(new_layout) == block_size(layout) && block_size(layout) <= LARGEST {
                return block;
            }
            let new_block = self.alloc(new_layout);
            if !new_block.is_null() {
                new_block.copy_from_nonoverlapping(block, layout.size().min(new_size));
                self.dealloc(block, layout);
            }
            new_block
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match block_size(layout) {
            // SAFETY: `alloc` gave the block for this size, and the caller gives it up.
            size @ ..=LARGEST => unsafe { push(size, block) },
            // SAFETY: a block this large is a mapping, which the caller gives up.
            _ => unsafe { pages::unmap(block, layout.size()) },
        }
    }
}

//! Anonymous memory, straight from the kernel.
#![allow(unsafe_code)]

use std::ptr::{self, null_mut};
use std::sync::atomic::AtomicU64;

use rustix::mm::{self, MapFlags, ProtFlags};

/// Zeroed memory that is never unmapped, for a caller that will use it all.
pub(crate) fn map_words(words: usize) -> Option<&'static [AtomicU64]> {
    // SAFETY: the mapping is fresh, zeroed and large enough.
    map_with(MapFlags::POPULATE, words * 8)
        .map(|start| unsafe { std::slice::from_raw_parts(start.cast(), words) })
}

pub(crate) fn map(bytes: usize) -> Option<*mut u8> {
    map_with(MapFlags::empty(), bytes)
}

pub(super) fn map_with(flags: MapFlags, bytes: usize) -> Option<*mut u8> {
    let (access, flags) =
        (ProtFlags::READ | ProtFlags::WRITE, flags | MapFlags::PRIVATE | MapFlags::NORESERVE);
    // SAFETY: the kernel picks an unused address.
    let start = unsafe { mm::mmap_anonymous(null_mut(), bytes, access, flags) }.ok()?;
    Some(ptr::with_exposed_provenance_mut(start.expose_provenance()))
}

/// # Safety
/// The range is a mapping of ours, and nothing uses it any more.
pub(crate) unsafe fn unmap(start: *mut u8, bytes: usize) {
    // SAFETY: as the caller promises.
    let _ = unsafe { mm::munmap(start.cast(), bytes) };
}

//! The table of what each descriptor is open on.
//!
//! An entry is set after an open and cleared before a close, while the number can't be anyone else's. One that
//! is not set, as for an inherited descriptor or a socket, is filled on first use by asking the kernel.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicUsize};

use iotrace_live::state::{File, rarely};

use super::counted_as::CountedAs;
use super::descriptor::{Descriptor, InitialOffset, StreamState};
use super::fork;
use crate::sys::pages;

const LOW: usize = 256;
const PAGE: usize = 1024;

static LOW_TABLE: [Descriptor; LOW] = [const { Descriptor::new() }; _];
/// Descriptors beyond these are looked up afresh for each call.
static PAGES: [AtomicPtr<[Descriptor; PAGE]>; 2048] = [const { AtomicPtr::new(null_mut()) }; _];
static HIGHEST: AtomicUsize = AtomicUsize::new(0);

/// The entry, if there is one that this process may use.
#[inline(always)]
fn existing(fd: c_int) -> Option<&'static Descriptor> {
    if fork::in_vfork_child() {
        return None;
    }
    in_table(fd)
}

/// What is known of the stream on `fd`, if any. Streams are memory, which a `vfork` child does share.
#[inline(always)]
pub(crate) fn stream_of(fd: c_int) -> Option<&'static StreamState> {
    in_table(fd).map(|descriptor| &descriptor.stream)
}

#[inline(always)]
fn in_table(fd: c_int) -> Option<&'static Descriptor> {
    let number = fd as u32 as usize;
    if number < LOW {
        return Some(&LOW_TABLE[number]);
    }
    rarely();
    // SAFETY: a page is never unmapped.
    unsafe { PAGES.get(number / PAGE)?.load(Acquire).as_ref() }.map(|page| &page[number % PAGE])
}

#[inline]
pub(super) fn entry(fd: c_int) -> Option<&'static Descriptor> {
    let entry = existing(fd).or_else(|| {
        let page = PAGES.get(fd as usize / PAGE).filter(|_| !fork::in_vfork_child())?;
        // Zeroes are a valid page. One that loses the race is never touched, and so costs no memory.
        let _ = page.compare_exchange(
            null_mut(),
            pages::map(size_of::<[Descriptor; PAGE]>())?.cast(),
            AcqRel,
            Acquire,
        );
        existing(fd)
    })?;
    if fd as usize > HIGHEST.load(Relaxed) {
        HIGHEST.fetch_max(fd as usize, Relaxed);
    }
    Some(entry)
}

/// What is known of `fd` without asking the kernel.
#[inline(always)]
pub(crate) fn known(fd: c_int) -> Option<(&'static Descriptor, CountedAs)> {
    existing(fd).and_then(|descriptor| Some((descriptor, descriptor.counted_as()?)))
}

/// `fd` was just opened on `counted_as`.
#[inline]
pub(crate) fn opened(fd: c_int, counted_as: CountedAs, start: InitialOffset) {
    if let Some(descriptor) = entry(fd) {
        descriptor.clear();
        descriptor.position.start(start);
        descriptor.counted_as.store(Some(counted_as), Release);
    }
}

/// `copy` is now a duplicate of the descriptor `original`, if anything is known of that.
pub(crate) fn duplicated(original: Option<(&Descriptor, CountedAs)>, copy: c_int) {
    forget(copy);
    if let Some((original, counted_as)) = original
        && let Some(descriptor) = entry(copy)
    {
        if let CountedAs::File(_) = counted_as {
            descriptor.position.share(&original.position);
        }
        descriptor.counted_as.store(Some(counted_as), Release);
    }
}

/// `fd` is about to be closed, or has come to mean something else. Returns what it was.
#[inline]
pub(crate) fn forget(fd: c_int) -> Option<CountedAs> {
    existing(fd)?.clear()
}

pub(crate) fn forget_range(first: u32, last: u32) {
    for fd in first..=last.min(HIGHEST.load(Relaxed) as u32) {
        if known(fd as c_int).is_some() {
            forget(fd as c_int);
        }
    }
}

/// The descriptors that are known to be open on tracked files.
pub(crate) fn open_files() -> impl Iterator<Item = (c_int, &'static Descriptor, &'static File)> {
    let open_file =
        |fd| known(fd).and_then(|(descriptor, counted_as)| Some((fd, descriptor, counted_as.file()?)));
    (0..=HIGHEST.load(Relaxed) as c_int).filter_map(open_file)
}

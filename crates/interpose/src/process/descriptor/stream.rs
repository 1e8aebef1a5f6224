//! What is known of the stream on a descriptor.
//!
//! Inlined `getc_unlocked` and `putc_unlocked` move bytes without any call. So each wrapped call leaves marks of
//! where the buffer stood, and the next one counts whatever has moved since.
#![allow(unsafe_code)]

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU32, AtomicUsize};

use iotrace_counters::Direction::{self, Read};
use iotrace_live::state::{File, rarely};

use crate::process::counted_as::{AtomicCountedAs, CountedAs};

const NOBODY: usize = 0;
pub(crate) const SEVERAL: usize = 1;

/// Relaxed, except for `user` and `in_call`, which order a first thread's last call before a second's.
pub(crate) struct StreamState {
    /// The address of the `FILE` that the rest describes; 0 if none.
    pub(crate) file: AtomicUsize,
    /// [`NOBODY`], [`SEVERAL`], or the address of the only thread's variables.
    pub(crate) user: AtomicUsize,
    pub(crate) counted_as: AtomicCountedAs,
    pub(crate) position: AtomicI64,
    /// By direction: where the buffer stood after the last call.
    marks: [AtomicUsize; 2],
    /// Bytes that `ungetc` returned, which are not counted again.
    pub(crate) returned: AtomicU32,
    /// The only user is inside a call.
    pub(crate) in_call: AtomicBool,
    pub(crate) marked: AtomicBool,
    /// By direction: a call has been timed, so those that the buffer serves need not be.
    pub(crate) has_timestamp: [AtomicBool; 2],
}

impl StreamState {
    pub(crate) const fn new() -> Self {
        // SAFETY: zeroes are valid atomics.
        unsafe { std::mem::zeroed() }
    }

    #[inline]
    pub(crate) fn detach(&self) {
        self.file.store(0, Relaxed);
    }

    /// Begins to describe the `FILE` at `address`, unless a racing thread has got here first.
    pub(crate) fn attach(&self, address: usize, counted_as: CountedAs, position: i64) {
        if self.file.load(Acquire) != address {
            self.counted_as.store(Some(counted_as), Relaxed);
            self.position.store(position, Relaxed);
            self.returned.store(0, Relaxed);
            self.user.store(NOBODY, Relaxed);
            self.marks.iter().for_each(|mark| mark.store(0, Relaxed));
            [&self.in_call, &self.marked]
                .into_iter()
                .chain(&self.has_timestamp)
                .for_each(|flag| flag.store(false, Relaxed));
            self.file.store(address, Release);
        }
    }

    /// Whether `thread` is now the stream's only user.
    #[cold]
    pub(crate) fn add_user(&self, thread: usize) -> bool {
        let first = self.user.load(Relaxed) == NOBODY
            && self.user.compare_exchange(NOBODY, thread, Acquire, Relaxed).is_ok();
        if !first && self.user.load(Relaxed) != SEVERAL {
            self.user.swap(SEVERAL, AcqRel);
        }
        first
    }

    #[inline(always)]
    pub(crate) fn mark_of(&self, direction: Direction) -> &AtomicUsize {
        &self.marks[direction as usize]
    }

    /// The only user's call is over, and has left its marks. They count if [`marked`](Self::marked) says so already.
    #[inline(always)]
    pub(crate) fn end_unshared_call(&self) {
        // If a second thread has come meanwhile, the buffer may have moved again since our call.
        if self.user.load(Relaxed) == SEVERAL {
            rarely();
            self.marked.store(false, Relaxed);
        }
        self.in_call.store(false, Release);
    }

    #[inline(always)]
    pub(crate) fn tracked(&self) -> Option<&'static File> {
        self.counted_as.load(Relaxed)?.file()
    }

    /// Moves the position past a call's bytes. Returns where they were, and how many are new.
    #[inline(always)]
    pub(crate) fn advance(&self, direction: Direction, mut bytes: usize) -> (i64, i64) {
        let returned = if direction == Read { self.returned.load(Relaxed) as usize } else { 0 };
        if returned != 0 {
            rarely();
            self.returned.store(returned.saturating_sub(bytes) as u32, Relaxed);
            bytes = bytes.saturating_sub(returned);
        }
        let offset = self.position.load(Relaxed);
        self.position.store(offset.wrapping_add(bytes as i64), Relaxed);
        (offset, bytes as i64)
    }
}

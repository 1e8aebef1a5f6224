//! io_uring. liburing's entry points show what is submitted, but results are read by code that is compiled into
//! the program. So requests are counted as asked for, reads as far as the file reaches, and the log says so.

use std::ffi::c_int;

use iotrace_counters::state::Span;

use super::{Operation, Request, copy_checked};
use crate::descriptors::{self, borrow};
use crate::late::real;
use crate::names::Named;
use crate::process::BlindSpot;
use crate::{clock, guard, thread};

pub(crate) static RINGS: BlindSpot = BlindSpot::new(
    "io_uring",
    "The program uses io_uring. Requests submitted through liburing are counted as asked for, without their \
     results or times; all others are not counted.",
);

/// The start of liburing's `struct io_uring`, which its inline functions make part of its ABI.
#[repr(C)]
struct Ring {
    _kernel_head_and_tail: [usize; 2],
    mask: *const u32,
    _kernel_rest: [usize; 4],
    entries: *const Entry,
    head: u32,
    tail: u32,
    _rest_of_both_queues: [usize; 15],
    flags: u32,
}

/// `struct io_uring_sqe`.
#[repr(C)]
struct Entry {
    operation: u8,
    flags: u8,
    _priority: u16,
    fd: c_int,
    offset: i64,
    address: usize,
    len: u32,
    options: u32,
    _rest: [u64; 4],
}

const DOUBLE_ENTRIES: u32 = 1 << 10;
const REGISTERED_FILE: u8 = 1;

macro_rules! submitting {
    ($($name:ident($($argument:ident),*);)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C-unwind" fn $name(ring: *const Ring $(, $argument: usize)*) -> c_int {
            type Function = unsafe extern "C-unwind" fn(*const Ring $(, $argument: usize)*) -> c_int;
            let Some(next) = real!($name: Function) else { return -libc::ENOSYS };
            // SAFETY: liburing is about to read the ring, and gets the caller's own arguments.
            unsafe {
                guard::unpanicking(|| count_queued(&*ring));
                next(ring $(, $argument)*)
            }
        }
    )*};
}

submitting! {
    io_uring_submit();
    io_uring_submit_and_get_events();
    io_uring_submit_and_wait(least);
    io_uring_submit_and_wait_timeout(results, least, timeout, signals);
}

/// # Safety
/// The ring is set up, and this thread is submitting to it.
unsafe fn count_queued(ring: &Ring) {
    if thread::slot().is_none() {
        return;
    }
    RINGS.note();
    // SAFETY: as the caller promises.
    let mask = unsafe { *ring.mask };
    for queued in 0..ring.tail.wrapping_sub(ring.head).min(mask.saturating_add(1)) {
        let at =
            ((ring.head.wrapping_add(queued) & mask) as usize) << u8::from(ring.flags & DOUBLE_ENTRIES != 0);
        // SAFETY: the mask keeps the index within the ring.
        count(unsafe { &*ring.entries.add(at) });
    }
}

fn count(entry: &Entry) {
    const DATA_ONLY: u32 = 1;
    const MOST_BUFFERS: u32 = 1024;
    let (operation, is_list) = match entry.operation {
        _ if entry.flags & REGISTERED_FILE != 0 => return,
        1 => (Operation::Read, true),
        2 => (Operation::Write, true),
        3 if entry.options & DATA_ONLY != 0 => (Operation::DataSync, false),
        3 => (Operation::Sync, false),
        4 | 22 => (Operation::Read, false),
        5 | 23 => (Operation::Write, false),
        19 => {
            descriptors::forget(entry.fd);
            return;
        }
        _ => return,
    };
    if !matches!(descriptors::lookup(entry.fd), Some((_, Named::File(_)))) {
        return;
    }
    let part = |at: u32| {
        // SAFETY: any bits are a valid `iovec`.
        unsafe {
            copy_checked::<libc::iovec>(entry.address.wrapping_add(at as usize * size_of::<libc::iovec>()))
        }
    };
    let parts = (0..entry.len.min(MOST_BUFFERS)).map_while(part);
    let mut bytes = if is_list {
        parts.fold(0, |sum: i64, part| sum.saturating_add(part.iov_len as i64))
    } else {
        entry.len.into()
    };
    if operation == Operation::Read
        && let Ok(stat) = rustix::fs::fstat(borrow(entry.fd))
        && rustix::fs::FileType::from_raw_mode(stat.st_mode).is_file()
    {
        bytes = bytes.min(stat.st_size.saturating_sub(entry.offset.max(0)));
    }
    let (now, buffer) = (clock::now(), if is_list { 0 } else { entry.address });
    Request { fd: entry.fd, operation, offset: entry.offset, buffer }
        .count(Span { start: now, end: now }, bytes.max(0));
}

//! io_uring. liburing's entry points show what is submitted, but results are read by code that is compiled into
//! the program. So requests are counted as asked for, reads as far as the file reaches, and the log says so.

use std::ffi::c_int;

use iotrace_live::state::Span;

use super::{Operation, Request};
use crate::process::facts::{self, Notice};
use crate::process::{CountedAs, counting, fd_table, names};
use crate::sys::dynlink::{CachedWhileLoaded, DuplicateLibraries, Library, NewObjects, real};
use crate::sys::{borrow_fd, clock, copy_checked, guard};

static SECOND_COPY: Notice = Notice::blind_spot(
    "second-liburing",
    "A second liburing was loaded. Requests submitted through it are not counted.",
);

static COPIES: DuplicateLibraries = DuplicateLibraries::new(c"io_uring_queue_mmap", b"io_uring_");

/// One version of liburing misreads the rings of another, so our wrappers serve only the first that is loaded.
pub(crate) fn divert_other_liburings(new_objects: &NewObjects) {
    if COPIES.divert(new_objects) {
        SECOND_COPY.note();
    }
}

/// The start of liburing's `struct io_uring`, which is the same in all its versions.
#[repr(C)]
struct Ring {
    _kernel_head_and_tail: [usize; 2],
    mask: *const u32,
    _kernel_rest: [usize; 4],
    entries: *const Submission,
    head: u32,
    tail: u32,
}

/// More of that struct, as liburing.so.2 has it. A ring of liburing.so.1 ends before `setup`.
#[repr(C)]
struct LongRing {
    _start: Ring,
    _rest_of_both_queues: [usize; 15],
    setup: RingSetup,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct RingSetup {
    flags: u32,
    _fd: c_int,
    features: u32,
}

/// `struct io_uring_sqe`.
#[repr(C)]
struct Submission {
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

/// `IORING_SETUP_SQE128`: every entry has twice the usual size.
const DOUBLE_ENTRIES: u32 = 1 << 10;
/// `IORING_SETUP_SQE_MIXED`: those of [`DOUBLE_OPERATIONS`] have.
const MIXED_ENTRIES: u32 = 1 << 19;
/// `IORING_OP_NOP128` and `IORING_OP_URING_CMD128`.
const DOUBLE_OPERATIONS: [u8; 2] = [63, 64];
const FEATURE_EXTENDED_ARGUMENT: u32 = 1 << 8;
const FEATURE_MINIMUM_TIMEOUT: u32 = 1 << 15;
const REGISTERED_FILE: u8 = 1;

/// After `needs` go the features without which the function submits nothing.
macro_rules! submitting {
    ($($name:ident($($argument:ident),*) $(needs $features:ident)?;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C-unwind" fn $name(ring: *const Ring $(, $argument: usize)*) -> c_int {
            type Function = unsafe extern "C-unwind" fn(*const Ring $(, $argument: usize)*) -> c_int;
            let Some(next) = real!($name: Function, |name| COPIES.next(0, name)) else { return -libc::ENOSYS };
            // SAFETY: liburing is about to read the ring, and gets the caller's own arguments.
            unsafe {
                guard::catch_panic(|| count_queued(ring, 0 $(| $features)?));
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
    io_uring_submit_and_wait_min_timeout(results, least, timeout, least_wait, signals) needs FEATURE_MINIMUM_TIMEOUT;
    io_uring_submit_and_wait_reg(results, least, index) needs FEATURE_EXTENDED_ARGUMENT;
}

/// Before 2.2, liburing knows nothing in a [`RingSetup`] that concerns us. A copy that is linked into another library
/// has no name or version to go by, so this looks for a function that came with 2.2.
fn has_setup() -> bool {
    static ANSWER: CachedWhileLoaded<bool> = CachedWhileLoaded::new();
    let ask = |library| (library, Library::defines(library, c"io_uring_submit_and_wait_timeout"));
    ANSWER.get(|| COPIES.library(0).map(ask)) == Some(&true)
}

/// # Safety
/// The first liburing has set the ring up, and this thread is submitting to it.
unsafe fn count_queued(ring: *const Ring, needed_features: u32) {
    if !counting::is_on() {
        return;
    }
    facts::IO_URING.note();
    // SAFETY: as the caller promises, and such a liburing has long rings.
    let (ring, mask, setup) = unsafe {
        let setup = if has_setup() { (*ring.cast::<LongRing>()).setup } else { RingSetup::default() };
        (&*ring, *(*ring).mask, setup)
    };
    if setup.features & needed_features != needed_features {
        return;
    }
    let mut places = 0..ring.tail.wrapping_sub(ring.head).min(mask.saturating_add(1));
    while let Some(place) = places.next() {
        let at =
            ((ring.head.wrapping_add(place) & mask) as usize) << u8::from(setup.flags & DOUBLE_ENTRIES != 0);
        // SAFETY: the mask keeps the index within the ring.
        let submission = unsafe { &*ring.entries.add(at) };
        count(submission);
        if setup.flags & MIXED_ENTRIES != 0 && DOUBLE_OPERATIONS.contains(&submission.operation) {
            places.next();
        }
    }
}

fn count(submission: &Submission) {
    const DATA_ONLY: u32 = 1;
    const MOST_BUFFERS: u32 = 1024;
    let (operation, is_list) = match submission.operation {
        _ if submission.flags & REGISTERED_FILE != 0 => return,
        1 | 60 => (Operation::Read, true),
        2 | 61 => (Operation::Write, true),
        3 if submission.options & DATA_ONLY != 0 => (Operation::DataSync, false),
        3 => (Operation::Sync, false),
        4 | 22 => (Operation::Read, false),
        5 | 23 => (Operation::Write, false),
        19 => {
            fd_table::forget(submission.fd);
            return;
        }
        _ => return,
    };
    if !matches!(names::lookup(submission.fd), Some((_, CountedAs::File(_)))) {
        return;
    }
    let part = |at: u32| {
        // SAFETY: any bits are a valid `iovec`.
        unsafe {
            copy_checked::<libc::iovec>(
                submission.address.wrapping_add(at as usize * size_of::<libc::iovec>()),
            )
        }
    };
    let parts = (0..submission.len.min(MOST_BUFFERS)).map_while(part);
    let mut bytes = if is_list {
        parts.fold(0, |sum: i64, part| sum.saturating_add(part.iov_len as i64))
    } else {
        submission.len.into()
    };
    if operation == Operation::Read
        && let Ok(stat) = rustix::fs::fstat(borrow_fd(submission.fd))
        && rustix::fs::FileType::from_raw_mode(stat.st_mode).is_file()
    {
        bytes = bytes.min(stat.st_size.saturating_sub(submission.offset.max(0)));
    }
    let (now, buffer) = (clock::now(), if is_list { 0 } else { submission.address });
    Request { fd: submission.fd, operation, offset: submission.offset, buffer }
        .count(Span { start: now, end: now }, bytes.max(0));
}

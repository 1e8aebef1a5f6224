//! The kernel's own asynchronous I/O, through libaio or by system call number.

use std::cell::Cell;
use std::ffi::{c_int, c_long};

use libc::iocb;

use super::pending::{RequestKey, UNSEEN};
use super::{Operation, Request};
use crate::process::{counting, facts};
use crate::sys::dynlink::real;
use crate::sys::dynlink::versions::versioned;
use crate::sys::{copy_checked, guard, zeroed_thread_local};

/// `struct io_event`.
#[repr(C)]
struct Event {
    tag: u64,
    block: usize,
    result: i64,
    _more: i64,
}

// SAFETY: zeroes are `false`, and a cell is not `Sync`.
zeroed_thread_local!(unsafe fn in_libaio() -> &Cell<bool>, as "iotrace_in_libaio");

macro_rules! libaio {
    ($(fn $name:ident($($argument:ident),*) => |$real:ident| $body:expr;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C-unwind" fn $name($($argument: usize),*) -> c_int {
            let Some(next) = real!($name: unsafe extern "C-unwind" fn($($argument: usize),*) -> c_int) else { return -libc::ENOSYS };
            let $real = || {
                // Some builds of libaio go through `syscall`, where this must not be counted again.
                let before = in_libaio().replace(true);
                // SAFETY: the caller's own arguments, all of which are integers or pointers.
                let result = unsafe { next($($argument),*) };
                in_libaio().set(before);
                c_long::from(result)
            };
            // SAFETY: `real` is the call that the body takes it for.
            unsafe { $body as c_int }
        }
    )*};
}

libaio! {
    fn io_submit(context, count, list) => |real| submit(list, count, real);
    fn io_getevents(context, least, most, events, timeout) => |real| reap(events, real);
    fn io_pgetevents(context, least, most, events, timeout, signals) => |real| reap(events, real);
}

// The old `io_getevents` takes other arguments. It passes them on to the current one, where its events are counted.
versioned!(OLD_GETEVENTS, io_getevents, None);

/// # Safety
/// `real` makes that system call with those arguments.
pub(crate) unsafe fn by_number(
    number: c_long,
    [_, b, c, d, ..]: [usize; 6],
    real: &dyn Fn() -> c_long,
) -> c_long {
    const SYS_IO_PGETEVENTS: c_long = if cfg!(target_arch = "x86_64") { 333 } else { 292 };
    // SAFETY: as the caller promises.
    unsafe {
        match number {
            libc::SYS_io_uring_setup => {
                let ring = real();
                if ring >= 0 {
                    facts::IO_URING.note();
                }
                ring
            }
            _ if in_libaio().get() => real(),
            libc::SYS_io_submit => submit(c, b, real),
            libc::SYS_io_getevents | SYS_IO_PGETEVENTS => reap(d, real),
            _ => real(),
        }
    }
}

/// Requests are noted beforehand, since another thread may take a result before the call returns.
///
/// # Safety
/// `real` submits the list, and returns how many of it were taken.
unsafe fn submit(list: usize, count: usize, real: impl FnOnce() -> c_long) -> c_long {
    if !counting::is_on() {
        return real();
    }
    let requests = |from: usize| {
        (from..(count as c_long).max(0) as usize).map_while(move |at| {
            // SAFETY: any bits are a valid address, or control block.
            let (address, block) = unsafe {
                let address = copy_checked::<usize>(list.wrapping_add(at.wrapping_mul(size_of::<usize>())))?;
                (address, copy_checked::<iocb>(address)?)
            };
            Some((RequestKey::new(address, block.aio_data), describe(&block)))
        })
    };
    let mut noted = 0;
    guard::catch_panic(|| {
        for (key, request) in requests(0) {
            request.inspect(|&request| key.submit(request));
            noted += 1;
        }
    });
    let result = real();
    let taken = result.max(0) as usize;
    guard::catch_panic(|| {
        requests(taken).for_each(|(key, _)| _ = key.withdraw());
        (noted < taken).then(|| UNSEEN.note())
    });
    result
}

fn describe(block: &iocb) -> Option<Request> {
    let (operation, is_list) = match block.aio_lio_opcode {
        0 => (Operation::Read, false),
        1 => (Operation::Write, false),
        2 => (Operation::Sync, false),
        3 => (Operation::DataSync, false),
        7 => (Operation::Read, true),
        8 => (Operation::Write, true),
        _ => return None,
    };
    let buffer = if is_list { 0 } else { block.aio_buf as usize };
    Some(Request { fd: block.aio_fildes as c_int, operation, offset: block.aio_offset, buffer })
}

/// # Safety
/// `real` stores events at that address, and returns how many.
unsafe fn reap(events: usize, real: impl FnOnce() -> c_long) -> c_long {
    let result = real();
    for at in 0..result.max(0) as usize {
        // SAFETY: as the caller promises.
        let event = unsafe { std::ptr::with_exposed_provenance::<Event>(events).add(at).read_unaligned() };
        RequestKey::new(event.block, event.tag).finish(event.result);
    }
    result
}

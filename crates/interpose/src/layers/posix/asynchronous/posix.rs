//! POSIX asynchronous I/O, which libc carries out in threads of its own, past our wrappers.

use std::ffi::c_int;

use libc::{aiocb, ssize_t};

use super::pending::RequestKey;
use super::{Operation, Request};
use crate::layers::posix::Opaque;
use crate::process::counting;
use crate::sys::dynlink::binding::binding;
use crate::sys::{errno, wrap};

wrap! {
    #[OutsideLibc] fn aio_read | aio_read64(block: *mut aiocb) -> c_int => |real| submit(block, Operation::Read, real);
    #[OutsideLibc] fn aio_write | aio_write64(block: *mut aiocb) -> c_int => |real| submit(block, Operation::Write, real);
    #[OutsideLibc] fn aio_fsync | aio_fsync64(kind: c_int, block: *mut aiocb) -> c_int => |real| match kind {
        libc::O_SYNC => submit(block, Operation::Sync, real),
        libc::O_DSYNC => submit(block, Operation::DataSync, real),
        _ => real(),
    };
    #[OutsideLibc] fn lio_listio | lio_listio64(mode: c_int, list: *const *mut aiocb, count: c_int, event: Opaque) -> c_int [old_versions]
        => |real| if matches!(mode, libc::LIO_WAIT | libc::LIO_NOWAIT) { submit_list(mode, list, count, real) } else { real() };

    #[OutsideLibc] fn aio_error | aio_error64(block: *mut aiocb) -> c_int => |real| {
        let error = real();
        if error != libc::EINPROGRESS {
            finish(block);
        }
        error
    };
    #[OutsideLibc] fn aio_return | aio_return64(block: *mut aiocb) -> ssize_t => |real| {
        finish(block);
        real()
    };
}

fn key(block: *mut aiocb) -> RequestKey {
    RequestKey::new(block.addr(), 0)
}

// The safety condition of all that follow: libc is about to read the blocks, or has just done so.

unsafe fn remember(block: *mut aiocb, operation: Operation) {
    if counting::is_on() {
        // SAFETY: see above.
        let block_now = unsafe { &*block };
        // A program need not ask for a result before it uses the block again.
        if key(block).withdraw().is_some() {
            super::pending::UNSEEN.note();
        }
        key(block).submit(Request {
            fd: block_now.aio_fildes,
            operation,
            offset: block_now.aio_offset,
            buffer: block_now.aio_buf.addr(),
        });
    }
}

unsafe fn submit(block: *mut aiocb, operation: Operation, real: impl FnOnce() -> c_int) -> c_int {
    // SAFETY: see above.
    unsafe { remember(block, operation) };
    let result = real();
    if result != 0 {
        key(block).finish(-i64::from(errno::get()));
    }
    result
}

unsafe fn submit_list(
    mode: c_int,
    list: *const *mut aiocb,
    count: c_int,
    real: impl FnOnce() -> c_int,
) -> c_int {
    // SAFETY: see above. After a wait, the blocks are still the caller's.
    unsafe {
        let blocks = || (0..count.max(0) as usize).map(|at| *list.add(at)).filter(|block| !block.is_null());
        for block in blocks() {
            match (*block).aio_lio_opcode {
                libc::LIO_READ => remember(block, Operation::Read),
                libc::LIO_WRITE => remember(block, Operation::Write),
                _ => {}
            }
        }
        let result = real();
        if mode == libc::LIO_WAIT {
            blocks().for_each(|block| finish(block));
        }
        result
    }
}

/// Counts the request if it is complete. In glibc, asking for a result changes nothing.
unsafe fn finish(block: *mut aiocb) {
    type Ask<R> = Option<unsafe extern "C" fn(*mut aiocb) -> R>;
    // SAFETY: see above; the addresses are 0 or those of the functions of these names.
    unsafe {
        let error = std::mem::transmute::<usize, Ask<c_int>>(binding!(aio_error OutsideLibc).address());
        let result = std::mem::transmute::<usize, Ask<ssize_t>>(binding!(aio_return OutsideLibc).address());
        match error.zip(result).map(|(error, result)| (error(block), result)) {
            Some((0, result)) => key(block).finish(result(block) as i64),
            Some((libc::EINPROGRESS, _)) | None => {}
            Some((error, _)) => key(block).finish(-i64::from(error)),
        }
    }
}

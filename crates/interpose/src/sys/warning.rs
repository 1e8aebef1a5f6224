//! The one line that we may write to the program's standard error.
#![allow(unsafe_code)]

use std::fmt;
use std::io::Write;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::arguments::borrow_fd;
use super::{errno, signals};

/// The device and inode of descriptor 2 at start.
static STDERR: [AtomicU64; 2] = [const { AtomicU64::new(0) }; 2];
static WARNED: AtomicBool = AtomicBool::new(false);

fn identity() -> Option<[u64; 2]> {
    rustix::fs::fstat(borrow_fd(libc::STDERR_FILENO)).ok().map(|stat| [stat.st_dev, stat.st_ino])
}

pub(crate) fn remember_stderr() {
    STDERR.iter().zip(identity().unwrap_or_default()).for_each(|(kept, value)| kept.store(value, Relaxed));
}

/// Only the first warning is written, and only if descriptor 2 is still what it was at start. Allocates nothing.
#[cold]
pub(crate) fn warn(message: fmt::Arguments) {
    if WARNED.swap(true, Relaxed) || identity() != Some(STDERR.each_ref().map(|kept| kept.load(Relaxed))) {
        return;
    }
    // No longer than a pipe takes at once.
    let mut line = [0; 512];
    let mut room = &mut line[..511];
    let _ = write!(room, "iotrace: {message}");
    let len = 511 - room.len();
    line[len] = b'\n';
    let mut ready = [PollFd::from_borrowed_fd(borrow_fd(libc::STDERR_FILENO), PollFlags::OUT)];
    if poll(&mut ready, Some(&Timespec::default())).is_ok() && ready[0].revents() == PollFlags::OUT {
        signals::blocked(|| errno::preserved(|| write_quietly(&line[..=len])));
    }
}

/// With signals blocked. A signal that the write raises is taken back.
fn write_quietly(line: &[u8]) {
    let mut pending = MaybeUninit::zeroed();
    // SAFETY: the sets are ours, and have the size that is stated.
    unsafe {
        libc::sigpending(pending.as_mut_ptr());
        let raised = match rustix::io::write(borrow_fd(libc::STDERR_FILENO), line) {
            Err(Errno::PIPE) => libc::SIGPIPE,
            Err(Errno::FBIG) => libc::SIGXFSZ,
            _ => return,
        };
        if libc::sigismember(pending.as_ptr(), raised) == 0 {
            let (set, at_once) = (1_u64 << (raised - 1), Timespec::default());
            // Not `sigtimedwait`, which is a cancellation point.
            libc::syscall(
                libc::SYS_rt_sigtimedwait,
                &raw const set,
                0_usize,
                &raw const at_once,
                size_of::<u64>(),
            );
        }
    }
}

//! What a fork child must not inherit. It lies in a page that the kernel clears in the child, however the fork was made.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32, Ordering::Relaxed};

use rustix::mm::{Advice, madvise};
use rustix::process::getpid;

use super::recording::Recording;
use crate::sys::{AtomicRef, pages};

#[derive(Default)]
pub(crate) struct ForkLocal {
    /// `None` while there is no recording.
    pub(crate) current: AtomicRef<Recording>,
    /// The recording that ended last, whose run the next one continues.
    pub(crate) previous: AtomicRef<Recording>,
    /// 0 until this process has had a recording.
    pub(crate) pid: AtomicI32,
    /// No new recording may be made: the process is ending, or has no memory for one.
    pub(crate) closed: AtomicBool,
    /// A call went uncounted while `closed` was set.
    pub(crate) missed_calls: AtomicBool,
    pub(crate) writing_log: AtomicBool,
    pub(crate) has_children: AtomicBool,
    /// This is the process in which the program started.
    pub(crate) started_here: AtomicBool,
    /// Opens of `/dev/null` that came before the first recording, which will count them.
    pub(crate) null_opens: AtomicU32,
}

impl ForkLocal {
    pub(super) fn new() -> &'static Self {
        let Some(page) = pages::map(size_of::<Self>()) else { return Box::leak(Box::default()) };
        // SAFETY: the page is ours and lives for ever, and zeroes are valid for every field.
        unsafe {
            let _ = madvise(page.cast(), size_of::<Self>(), Advice::LinuxWipeOnFork);
            &*page.cast()
        }
    }

    /// For kernels that can't clear the page themselves.
    pub(crate) fn clear(&self) {
        [&self.current, &self.previous].into_iter().for_each(|recording| _ = recording.replace(None));
        [&self.closed, &self.missed_calls, &self.writing_log, &self.has_children, &self.started_here]
            .into_iter()
            .for_each(|flag| flag.store(false, Relaxed));
        self.pid.store(0, Relaxed);
        self.null_opens.store(0, Relaxed);
    }

    /// False in a `vfork` child, which sees its parent's memory.
    pub(crate) fn is_ours(&self) -> bool {
        self.pid.load(Relaxed) == getpid().as_raw_nonzero().get()
    }
}

//! The memory behind a state: a file that outlives a kill or, failing that, anonymous memory.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use iotrace_live::state::Memory;
use iotrace_live::{FolderError, Identity, Job, Mailbox, SpoolFile};
use once_cell::race::OnceBox;
use rustix::fs;
use rustix::io::Errno;
use rustix::thread::{Timespec, nanosleep};

use super::mapped_file::MappedFile;
use crate::process::jail;
use crate::sys::{pages, signals};

pub(crate) struct Storage {
    /// `None` in a jail, or with a fault.
    file: Option<MappedFile>,
    pid: u32,
    /// Why there can be no file, unless that is for lack of room.
    fault: OnceBox<FolderError>,
    /// From some segment on, all are anonymous.
    has_left_file: AtomicBool,
    is_growing: AtomicBool,
    /// Where a process that has started in a jail is expected to report.
    expected_in: Option<Mailbox>,
}

impl Storage {
    pub(crate) fn new(job: &Job, process: &Identity) -> &'static Self {
        let expected_in = jail::mailbox().inspect(|mailbox| mailbox.expect_part());
        let (mut file, fault) = (None, OnceBox::new());
        match expected_in.is_none().then(|| job.spool(&process.machine)) {
            Some(Ok(spool)) => file = Some(MappedFile::new(spool, SpoolFile::State, process)),
            Some(Err(error)) => drop(fault.set(Box::new(error))),
            None => {}
        }
        let (has_left_file, is_growing) = (AtomicBool::new(file.is_none()), AtomicBool::new(false));
        Box::leak(Box::new(Self { file, pid: process.pid, fault, has_left_file, is_growing, expected_in }))
    }

    pub(crate) fn fault(&self) -> Option<&FolderError> {
        self.fault.get()
    }

    /// False if a file stays, which this process can no longer reach.
    pub(crate) fn remove(&self) -> bool {
        self.expected_in.inspect(|mailbox| mailbox.cancel_expected_part());
        self.file.as_ref().is_none_or(|file| {
            let stand_in = || file.spool.path_of(SpoolFile::Stateless, self.pid, 0);
            if file.exists() { file.remove() } else { fs::unlink(&stand_in()[..]).is_ok() }
        })
    }

    fn leave_file(&self, file: &MappedFile, offset: u64, cause: Errno) {
        self.has_left_file.store(true, Relaxed);
        if offset == 0 {
            file.remove();
            match cause {
                Errno::NOSPC => file.spool.note(SpoolFile::Stateless, self.pid),
                _ => drop(self.fault.set(Box::new(cause.into()))),
            }
        }
    }
}

impl Memory for Storage {
    fn segment(&self, offset: u64, bytes: usize) -> Option<&'static [AtomicU64]> {
        if let Some(file) = self.file.as_ref().filter(|_| !self.has_left_file()) {
            // Before Linux 6.11 a signal undoes a reservation in tmpfs, so under a fast timer none would ever end.
            match signals::blocked(|| file.map(offset, bytes)) {
                Ok(segment) => return Some(segment),
                Err(cause) => self.leave_file(file, offset, cause),
            }
        }
        pages::map_words(bytes / 8)
    }

    fn scratch(&self, words: usize) -> Option<&'static [AtomicU64]> {
        pages::map_words(words)
    }

    /// The wait has an end, since a thread may be cancelled or stopped while it is its turn.
    fn one_at_a_time(&self, grow: &mut dyn FnMut()) {
        const PAUSE: Timespec = Timespec { tv_sec: 0, tv_nsec: 200_000 };
        const MOST_PAUSES: usize = 20_000;
        signals::blocked(|| {
            for _ in 0..MOST_PAUSES {
                // Acquire and release show each thread what the one before it has mapped.
                if !self.is_growing.swap(true, Acquire) {
                    break;
                }
                let _ = nanosleep(&PAUSE);
            }
            grow();
            self.is_growing.store(false, Release);
        });
    }

    fn has_left_file(&self) -> bool {
        self.has_left_file.load(Relaxed)
    }
}

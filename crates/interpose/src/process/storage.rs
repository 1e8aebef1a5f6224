//! The memory behind a state: a file that outlives a kill or, failing that, anonymous memory.
//!
//! The file is open only while it grows. Its space is reserved before it is mapped, since a store into a hole
//! would raise `SIGBUS` on a full file system.

use std::ffi::{CString, c_void};
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use iotrace_counters::state::Memory;
use iotrace_live::system::{Fd, file_size_limit};
use iotrace_live::{FolderError, STATE_EXTENSION, default_state_folder, prepare_state_folder};
use once_cell::race::OnceBox;
use rustix::fs::{self, FallocateFlags, OFlags};
use rustix::io::{Errno, retry_on_intr};
use rustix::mm::{self, Advice, MapFlags, ProtFlags};

use crate::settings::Settings;
use crate::{guard, heap};

pub(super) struct Storage {
    path: CString,
    /// The inode of the file that we made, so that no other is ever mapped in its place.
    inode: AtomicU64,
    /// Why there is no file.
    fault: OnceBox<FolderError>,
    /// The file lacks some segments.
    partial: AtomicBool,
}

impl Storage {
    pub(super) fn new(settings: &Settings, pid: u32, id: u64) -> &'static Self {
        let name = format!("/{pid}-{id:016x}.{STATE_EXTENSION}");
        let mut folder = settings.state_folder.clone();
        let mut prepared = prepare_state_folder(&folder, settings.chose_state_folder);
        // A fork child may have become another user, whose default folder is another.
        if prepared.is_err() && !settings.chose_state_folder {
            folder = default_state_folder();
            prepared = prepare_state_folder(&folder, false);
        }
        let path = CString::new([&folder[..], name.as_bytes()].concat()).unwrap_or_default();
        let (inode, fault, partial) = Default::default();
        let storage = Box::leak(Box::new(Self { path, inode, fault, partial }));
        if let Err(fault) = prepared {
            let _ = storage.fault.set(Box::new(fault));
        }
        storage
    }

    pub(super) fn fault(&self) -> Option<&FolderError> {
        self.fault.get()
    }

    /// Whether `iotrace recover` would find all of the state.
    pub(super) fn is_whole(&self) -> bool {
        self.fault().is_none() && !self.partial.load(Relaxed)
    }

    pub(super) fn remove(&self) {
        if self.inode.load(Relaxed) != 0 {
            let _ = fs::unlink(&self.path);
        }
    }

    fn open(&self, first: bool) -> Result<Fd, Errno> {
        let create = if first { OFlags::CREATE | OFlags::EXCL } else { OFlags::empty() };
        let fd = Fd::open(&self.path, OFlags::RDWR | OFlags::NOFOLLOW | OFlags::NONBLOCK | create)?;
        let stat = fs::fstat(&fd)?;
        if first {
            self.inode.store(stat.st_ino, Relaxed);
            // The umask may have taken our own access away.
            if stat.st_mode & 0o600 != 0o600 {
                fs::fchmod(&fd, fs::Mode::RUSR | fs::Mode::WUSR)?;
            }
        }
        if stat.st_ino == self.inode.load(Relaxed) { Ok(fd) } else { Err(Errno::STALE) }
    }

    fn map_file(&self, offset: u64, bytes: usize) -> Result<&'static [AtomicU64], Errno> {
        if offset + bytes as u64 > file_size_limit() {
            return Err(Errno::FBIG);
        }
        let fd = self.open(offset == 0)?;
        match retry_on_intr(|| fs::fallocate(&fd, FallocateFlags::empty(), offset, bytes as u64)) {
            Err(Errno::OPNOTSUPP) => append_zeroes(&fd, offset + bytes as u64),
            reserved => reserved,
        }?;
        // SAFETY: the range of the file is fresh, zeroed and reserved.
        let start = unsafe { map_populated(&fd, offset, bytes) }?;
        // SAFETY: the mapping has that length and is never removed.
        Ok(unsafe {
            std::slice::from_raw_parts(
                std::ptr::with_exposed_provenance(start.expose_provenance()),
                bytes / 8,
            )
        })
    }
}

/// Populating at once is much cheaper than a fault for each page.
///
/// # Safety
/// The range of the file is reserved.
unsafe fn map_populated(fd: &Fd, offset: u64, bytes: usize) -> Result<*mut c_void, Errno> {
    /// Populating for writes takes a fifth less, but also another system call, and Linux 5.14.
    const WORTH_ADVICE: usize = 128 << 10;
    let access = ProtFlags::READ | ProtFlags::WRITE;
    // SAFETY: the kernel picks an unused address, and nobody else knows of a mapping that is removed again.
    unsafe {
        let map = |flags| mm::mmap(null_mut(), bytes, access, MapFlags::SHARED | flags, fd, offset);
        if bytes >= WORTH_ADVICE {
            let start = map(MapFlags::empty())?;
            if mm::madvise(start, bytes, Advice::LinuxPopulateWrite).is_ok() {
                return Ok(start);
            }
            mm::munmap(start, bytes)?;
        }
        map(MapFlags::POPULATE)
    }
}

/// Appending, unlike a write at an offset, can't overwrite a segment that a racing thread is already using.
fn append_zeroes(fd: &Fd, len: u64) -> Result<(), Errno> {
    static ZEROES: [u8; 4096] = [0; _];
    fs::fcntl_setfl(fd, OFlags::APPEND)?;
    while (fs::fstat(fd)?.st_size as u64) < len {
        retry_on_intr(|| rustix::io::write(fd, &ZEROES))?;
    }
    // A network file system reports a lack of space only now.
    fs::fdatasync(fd).and_then(|()| fs::fcntl_setfl(fd, OFlags::empty()))
}

impl Memory for Storage {
    fn segment(&self, offset: u64, bytes: usize) -> Option<&'static [AtomicU64]> {
        if self.fault().is_none() {
            // Before Linux 6.11 a signal undoes a reservation in tmpfs, so under a fast timer none would ever end.
            match guard::without_signals(|| self.map_file(offset, bytes)) {
                Ok(segment) => return Some(segment),
                Err(error) if offset == 0 => {
                    self.remove();
                    let _ = self.fault.set(Box::new(error.into()));
                }
                Err(_) => self.partial.store(true, Relaxed),
            }
        }
        heap::map_words(bytes / 8)
    }

    fn scratch(&self, words: usize) -> Option<&'static [AtomicU64]> {
        heap::map_words(words)
    }
}

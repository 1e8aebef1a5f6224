//! A file in a spool that is mapped piece by piece.
//!
//! It is open only while it grows. Its space is reserved before it is mapped, since a store into a hole would raise
//! `SIGBUS` on a full file system. The job may need that space itself, so we take only a share.
#![allow(unsafe_code)]

use std::ffi::{CString, c_void};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use iotrace_live::system::{Fd, file_size_limit};
use iotrace_live::{FileSystem, Identity, Spool, SpoolFile};
use rustix::fs::{self, FallocateFlags, FlockOperation, OFlags};
use rustix::io::{Errno, retry_on_intr};
use rustix::mm::{self, Advice, MapFlags, ProtFlags};

pub(crate) struct MappedFile {
    pub(crate) spool: Spool,
    /// Both are ready for the kernel, since a state grows on the program's stack and allocates nothing.
    path: CString,
    folder: CString,
    /// Of the file that we made, so that no other is ever mapped in its place. 0 while there is none.
    inode: AtomicU64,
}

impl MappedFile {
    pub(crate) fn new(spool: Spool, kind: SpoolFile, process: &Identity) -> Self {
        let [path, folder] = [&spool.path_of(kind, process.pid, process.id), spool.folder()]
            .map(|path| CString::new(path).unwrap_or_default());
        Self { spool, path, folder, inode: AtomicU64::new(0) }
    }

    pub(crate) fn exists(&self) -> bool {
        self.inode.load(Relaxed) != 0
    }

    /// Whether its path still leads to it.
    pub(crate) fn is_reachable(&self) -> bool {
        fs::lstat(&self.path).is_ok_and(|found| found.st_ino == self.inode.load(Relaxed))
    }

    pub(crate) fn remove(&self) -> bool {
        self.inode.swap(0, Relaxed) == 0 || fs::unlink(&self.path).is_ok()
    }

    fn open(&self, first: bool) -> Result<Fd, Errno> {
        let flags = OFlags::RDWR | OFlags::NOFOLLOW | OFlags::NONBLOCK;
        let create = || Fd::open(&self.path, flags | OFlags::CREATE | OFlags::EXCL);
        let fd = if first { self.spool.retrying(create) } else { Fd::open(&self.path, flags) }?;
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

    /// Grows the file by zeroes, and maps them for ever. At offset 0 it makes the file.
    pub(crate) fn map(&self, offset: u64, bytes: usize) -> Result<&'static [AtomicU64], Errno> {
        let (len, file_system) = (offset + bytes as u64, FileSystem::of(&self.folder)?);
        if len > file_size_limit() {
            return Err(Errno::FBIG);
        }
        if !file_system.has_room(bytes as u64, len) {
            return Err(Errno::NOSPC);
        }
        let fd = self.open(offset == 0)?;
        if offset == 0 && file_system.keeps_locks_with_mappings() {
            // The lock tells other pid namespaces that this process lives.
            let _ = fs::flock(&fd, FlockOperation::LockShared);
        }
        match retry_on_intr(|| fs::fallocate(&fd, FallocateFlags::empty(), offset, bytes as u64)) {
            Err(Errno::OPNOTSUPP) => append_zeroes(&fd, len),
            reserved => reserved,
        }?;
        // SAFETY: the range of the file is fresh, zeroed and reserved.
        let start = unsafe { map_populated(&fd, offset, bytes) }?;
        let start = std::ptr::with_exposed_provenance(start.expose_provenance());
        // SAFETY: the mapping has that length and is never removed.
        Ok(unsafe { std::slice::from_raw_parts(start, bytes / 8) })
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

//! Files and facts of the system, reached without libc.

use std::ffi::CStr;
use std::fmt;
use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd, IntoRawFd, OwnedFd};

use iotrace_counters::{NANOS_PER_SECOND, Text};
use rustix::fs::{Mode, OFlags};
use rustix::io::{Errno, retry_on_intr};
use rustix::path::Arg;
use rustix::process::{Resource, getrlimit};
use rustix::time::{ClockId, clock_gettime};

use iotrace_logfmt::Mount;

/// An open file that is closed by a system call: `OwnedFd` would call libc's `close`.
#[derive(Debug)]
pub struct Fd(Option<OwnedFd>);

impl Fd {
    /// A file that this creates is private.
    pub fn open(path: impl Arg, flags: OFlags) -> Result<Self, Errno> {
        let flags = flags | OFlags::CLOEXEC | OFlags::NOCTTY;
        rustix::fs::open(path, flags, Mode::RUSR | Mode::WUSR).map(|fd| Self(Some(fd)))
    }

    /// Reads up to `limit` bytes.
    pub fn read_to_end(&self, limit: usize) -> Result<Vec<u8>, Errno> {
        let mut bytes = Vec::new();
        while bytes.len() < limit {
            bytes.try_reserve(4000).map_err(|_| Errno::NOMEM)?;
            if retry_on_intr(|| rustix::io::read(self, rustix::buffer::spare_capacity(&mut bytes)))? == 0 {
                break;
            }
        }
        bytes.truncate(limit);
        Ok(bytes)
    }
}

impl AsFd for Fd {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_ref().expect("a descriptor is open until it is dropped").as_fd()
    }
}

impl Drop for Fd {
    #[allow(unsafe_code)]
    fn drop(&mut self) {
        if let Some(fd) = self.0.take() {
            // SAFETY: the descriptor is ours, and is not used again.
            unsafe { rustix::io::close(fd.into_raw_fd()) };
        }
    }
}

/// Writes to a file, and fails rather than pass the file size limit, which would raise `SIGXFSZ`.
pub(crate) struct Limited<'a> {
    fd: &'a Fd,
    pub(crate) offset: u64,
    limit: u64,
}

impl<'a> Limited<'a> {
    pub(crate) fn new(fd: &'a Fd, offset: u64) -> Self {
        Self { fd, offset, limit: file_size_limit() }
    }
}

impl Write for Limited<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.offset + bytes.len() as u64 > self.limit {
            return Err(Errno::FBIG.into());
        }
        let written = rustix::io::pwrite(self.fd, bytes, self.offset)?;
        self.offset += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// An error in words. Its own `Display` would ask libc, which takes locks to answer.
pub fn cause(error: &io::Error) -> impl fmt::Display {
    let (kind, number) = (error.kind(), Errno::from_io_error(error));
    fmt::from_fn(move |out| match number {
        Some(Errno::MFILE | Errno::NFILE) => out.write_str("too many open files"),
        Some(Errno::IO) => out.write_str("input/output error"),
        Some(Errno::NOENT) => out.write_str("no such file or directory"),
        Some(Errno::FBIG) => out.write_str("the file size limit is too low"),
        _ => write!(out, "{kind}"),
    })
}

pub fn file_size_limit() -> u64 {
    getrlimit(Resource::Fsize).current.unwrap_or(u64::MAX)
}

/// The start of a small file of `/proc` or `/sys`, which one read delivers whole.
pub fn read_start<'a>(path: &CStr, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
    let len = rustix::io::read(Fd::open(path, OFlags::RDONLY).ok()?, &mut *buffer).ok()?;
    Some(&buffer[..len])
}

#[inline]
pub fn nanos(clock: ClockId) -> i64 {
    let time = clock_gettime(clock);
    time.tv_sec * NANOS_PER_SECOND + time.tv_nsec
}

/// Makes a folder and any that are missing above it.
pub(crate) fn make_folders(path: &[u8], mode: Mode) -> Result<(), Errno> {
    let make = || {
        rustix::fs::mkdir(path, mode).or_else(|error| if error == Errno::EXIST { Ok(()) } else { Err(error) })
    };
    match (make(), parent(path)) {
        (Err(Errno::NOENT), parent) if parent.len() < path.len() => {
            make_folders(parent, mode).and_then(|()| make())
        }
        (result, _) => result,
    }
}

pub(crate) fn parent(path: &[u8]) -> &[u8] {
    path.iter().rposition(|&byte| byte == b'/').map_or(b".", |slash| &path[..slash.max(1)])
}

/// The file systems that can hold a job's data.
pub(crate) fn mounts() -> Vec<Mount> {
    const MOST: usize = 1024;
    const VIRTUAL: &str = "autofs binfmt_misc bpf cgroup cgroup2 configfs debugfs devpts devtmpfs efivarfs fusectl \
                           mqueue nfsd nsfs proc pstore rpc_pipefs securityfs selinuxfs sysfs tracefs";
    let table = Fd::open(c"/proc/self/mounts", OFlags::RDONLY).and_then(|fd| fd.read_to_end(1 << 20));
    let mount = |line: &[u8]| {
        let mut fields = line.split(|&byte| byte == b' ').skip(1);
        let (point, fs_type) = (fields.next()?, fields.next()?);
        let is_virtual = VIRTUAL.split(' ').any(|name| name.as_bytes() == fs_type);
        (!is_virtual).then(|| Mount { point: unescape(point), fs_type: fs_type.into() })
    };
    table.unwrap_or_default().split(|&byte| byte == b'\n').filter_map(mount).take(MOST).collect()
}

/// The kernel writes a blank in a mount point as `\040`.
fn unescape(mut field: &[u8]) -> Text {
    let mut plain = Vec::with_capacity(field.len());
    loop {
        let byte;
        (byte, field) = match *field {
            [] => return Text(plain),
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), &field[4..])
            }
            [byte, ..] => (byte, &field[1..]),
        };
        plain.push(byte);
    }
}

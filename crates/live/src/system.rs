//! Files and facts of the system, reached without libc.

use std::fmt;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, IntoRawFd, OwnedFd};

use iotrace_counters::{NANOS_PER_SECOND, Text};
use rustix::fs::{FileType, Mode, OFlags, RawDir, Stat};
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

    /// Opens a regular file of the user `owner`, and no link to one.
    pub(crate) fn open_owned(path: &[u8], flags: OFlags, owner: u32) -> Result<(Self, Stat), Errno> {
        let fd = Self::open(path, flags | OFlags::NOFOLLOW | OFlags::NONBLOCK)?;
        let stat = rustix::fs::fstat(&fd)?;
        if is_owned(&stat, FileType::RegularFile, owner) { Ok((fd, stat)) } else { Err(Errno::PERM) }
    }

    /// Network file systems report a full quota only here.
    #[allow(unsafe_code)]
    pub(crate) fn close(&mut self) -> Result<(), Errno> {
        // SAFETY: the descriptor is ours, and is not used again.
        self.0.take().map_or(Ok(()), |fd| unsafe { rustix::io::try_close(fd.into_raw_fd()) })
    }

    /// Reads `len` bytes at `offset`, or as many as there are.
    pub fn read_at(&self, offset: u64, len: usize) -> Result<Vec<u8>, Errno> {
        let (mut bytes, mut filled) = (Vec::new(), 0);
        bytes.try_reserve_exact(len).map_err(|_| Errno::NOMEM)?;
        bytes.resize(len, 0);
        while filled < len {
            match retry_on_intr(|| rustix::io::pread(self, &mut bytes[filled..], offset + filled as u64))? {
                0 => break,
                read => filled += read,
            }
        }
        bytes.truncate(filled);
        Ok(bytes)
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
    fn drop(&mut self) {
        let _ = self.close();
    }
}

/// An error in words. Its own `Display` would ask libc, which takes locks to answer.
pub fn cause(error: &io::Error) -> impl fmt::Display {
    let (kind, number) = (error.kind(), Errno::from_io_error(error));
    fmt::from_fn(move |out| match number {
        Some(Errno::MFILE | Errno::NFILE) => out.write_str("too many open files"),
        Some(Errno::IO) => out.write_str("input/output error"),
        Some(Errno::NOENT) => out.write_str("no such file or directory"),
        Some(Errno::TIMEDOUT) => out.write_str("another process holds a lock on it"),
        Some(Errno::FBIG) => out.write_str("the file size limit is too low"),
        _ => write!(out, "{kind}"),
    })
}

pub fn file_size_limit() -> u64 {
    getrlimit(Resource::Fsize).current.unwrap_or(u64::MAX)
}

/// The start of a small file of `/proc` or `/sys`, which one read delivers whole.
pub fn read_start(path: impl Arg, buffer: &mut [u8]) -> Option<&[u8]> {
    let len = rustix::io::read(Fd::open(path, OFlags::RDONLY).ok()?, &mut *buffer).ok()?;
    Some(&buffer[..len])
}

#[inline]
pub fn nanos(clock: ClockId) -> i64 {
    let time = clock_gettime(clock);
    time.tv_sec * NANOS_PER_SECOND + time.tv_nsec
}

/// Unix time in nanoseconds.
pub fn now() -> i64 {
    nanos(ClockId::Realtime)
}

/// Unix time in nanoseconds.
pub(crate) fn modified(stat: &Stat) -> i64 {
    stat.st_mtime.saturating_mul(NANOS_PER_SECOND).saturating_add(stat.st_mtime_nsec as i64)
}

/// Sets the time of modification to the present. It follows no link.
pub(crate) fn touch(path: &[u8]) {
    let present = rustix::fs::Timespec { tv_sec: 0, tv_nsec: rustix::fs::UTIME_NOW };
    let times = rustix::fs::Timestamps { last_access: present, last_modification: present };
    let _ = rustix::fs::utimensat(rustix::fs::CWD, path, &times, rustix::fs::AtFlags::SYMLINK_NOFOLLOW);
}

pub fn pid() -> u32 {
    rustix::process::getpid().as_raw_nonzero().get() as u32
}

/// The user whose files this process makes.
pub fn user() -> u32 {
    rustix::process::geteuid().as_raw()
}

pub(crate) fn is_owned(stat: &Stat, kind: FileType, owner: u32) -> bool {
    FileType::from_raw_mode(stat.st_mode) == kind && stat.st_uid == owner
}

/// The first `limit` names in a folder, without those that are not UTF-8: we make none.
pub(crate) fn names_in(folder: &[u8], limit: usize) -> Result<Vec<String>, Errno> {
    let fd = Fd::open(folder, OFlags::DIRECTORY)?;
    let mut buffer = [MaybeUninit::uninit(); 8192];
    let (mut entries, mut names) = (RawDir::new(&fd, &mut buffer), Vec::new());
    while names.len() < limit
        && let Some(entry) = entries.next().transpose()?
    {
        let name = entry.file_name().to_str().ok().filter(|name| !matches!(*name, "." | ".."));
        names.extend(name.map(str::to_owned));
    }
    Ok(names)
}

pub(crate) fn path_in(folder: &[u8], name: &str) -> Text {
    Text([folder, b"/", name.as_bytes()].concat())
}

pub fn base_name(path: &[u8]) -> &[u8] {
    path.rsplit(|&byte| byte == b'/').next().unwrap_or(path)
}

/// `path` from the root, without empty and `.` parts. `None` if it leaves no room for a name of ours.
pub fn absolute(path: &[u8], here: &[u8]) -> Option<Text> {
    const MAX_LEN: usize = 3800;
    let base = if path.starts_with(b"/") { &[][..] } else { here };
    let parts = [base, path].into_iter().flat_map(|path| path.split(|&byte| byte == b'/'));
    let mut joined: Vec<u8> = parts
        .filter(|part| !matches!(part, [] | [b'.']))
        .flat_map(|part| b"/".iter().chain(part))
        .copied()
        .collect();
    if joined.is_empty() {
        joined.push(b'/');
    }
    (joined.len() <= MAX_LEN).then_some(Text(joined))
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
pub fn mounts() -> Vec<Mount> {
    const MOST: usize = 1024;
    const VIRTUAL: &str = "autofs binfmt_misc bpf cgroup cgroup2 configfs debugfs devpts devtmpfs efivarfs fusectl \
                           mqueue nfsd nsfs proc pstore rpc_pipefs securityfs selinuxfs sysfs tracefs";
    let table = Fd::open(c"/proc/self/mounts", OFlags::RDONLY).and_then(|fd| fd.read_to_end(1 << 20));
    let mount = |line: &[u8]| {
        let mut fields = line.split(|&byte| byte == b' ').skip(1);
        let (point, fs_type) = (fields.next()?, fields.next()?);
        let is_virtual = VIRTUAL.as_bytes().split(|&byte| byte == b' ').any(|name| name == fs_type);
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

/// The calls and bytes in an `io` file of `/proc`.
pub fn kernel_count(path: impl Arg) -> Option<iotrace_logfmt::Traffic> {
    let mut buffer = [0; 256];
    let text = str::from_utf8(read_start(path, &mut buffer)?).ok()?;
    let mut numbers = text.lines().map(|line| line.split_once(": ")?.1.parse().ok());
    let mut next = || numbers.next().flatten();
    Some(iotrace_logfmt::Traffic {
        bytes_read: next()?,
        bytes_written: next()?,
        reads: next()?,
        writes: next()?,
        opens: 0,
    })
}

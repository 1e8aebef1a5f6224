//! Whether the library can be preloaded into a program, from the start of its file.

use std::ffi::CStr;

use iotrace_live::system::Fd;
use rustix::fs::{self, FileType, Mode, OFlags, StatVfsMountFlags};
use rustix::process::{getegid, geteuid};

/// The headers and notes of a program lie within so many bytes.
const START_LEN: usize = 4000;
/// The kernel follows no longer chain of scripts.
const MOST_INTERPRETERS: usize = 4;

pub(super) enum Executable {
    /// With the start of its file, which is open.
    Dynamic {
        start: Vec<u8>,
        file: Fd,
    },
    /// With the [reason](iotrace_logfmt::UntracedProgram::reason).
    Untraceable(&'static str),
    Unknown,
}

impl Executable {
    /// For a script, its interpreter.
    pub(super) fn at(path: &[u8]) -> Self {
        Self::examine(path, MOST_INTERPRETERS).unwrap_or(Self::Unknown)
    }

    fn examine(path: &[u8], interpreters: usize) -> Option<Self> {
        let file = Fd::open(path, OFlags::RDONLY | OFlags::NONBLOCK).ok()?;
        let stat = fs::fstat(&file).ok().filter(|stat| FileType::from_raw_mode(stat.st_mode).is_file())?;
        let start = file.read_at(0, START_LEN).ok()?;
        if let Some(line) = start.strip_prefix(b"#!") {
            let interpreter = line.trim_ascii_start().split(u8::is_ascii_whitespace).next()?;
            return Self::examine(interpreter, interpreters.checked_sub(1)?);
        }
        // The shell takes any other text for a script of its own.
        let Some(elf) = start.strip_prefix(b"\x7fELF") else {
            return Self::examine(b"/bin/sh", interpreters.checked_sub(1)?);
        };
        let mode = Mode::from_raw_mode(stat.st_mode);
        let changes_ids = mode.contains(Mode::SUID) && stat.st_uid != geteuid().as_raw()
            || mode.contains(Mode::SGID) && stat.st_gid != getegid().as_raw();
        if changes_ids
            && !fs::fstatvfs(&file).is_ok_and(|mount| mount.f_flag.contains(StatVfsMountFlags::NOSUID))
        {
            return Some(Self::Untraceable("set-id"));
        }
        Some(match loader_of(&start) {
            _ if elf.first() != Some(&libc::ELFCLASS64) => Self::Untraceable("foreign"),
            // The loader is no static program: it takes preloads for the one that it is told to run.
            None if iotrace_live::system::base_name(path).starts_with(b"ld-") => Self::Unknown,
            None => Self::Untraceable("static"),
            Some(loader) if loader.windows(4).any(|name| name == b"musl") => Self::Untraceable("foreign"),
            Some(_) => Self::Dynamic { start, file },
        })
    }

    /// Whether a preload that the program did not ask for is sure to load, and can be hidden from it.
    pub(super) fn takes_hidden_preload(&self, library: &[u8]) -> bool {
        unsafe extern "C" {
            static __ehdr_start: u8;
        }
        let Self::Dynamic { start, file } = self else { return false };
        // Go reads the environment as the kernel left it. With capabilities, the loader ignores preloads.
        let is_go = start.windows(4).any(|owner| owner == b"Go\0\0");
        let has_capabilities = || fs::fgetxattr(file, c"security.capability", &mut [0; 0][..]).is_ok();
        // SAFETY: these are 0, or where the loader and this library are mapped.
        let are_ours = |loader| unsafe {
            is_mapped_at(loader, libc::getauxval(libc::AT_BASE) as *const u8)
                && is_mapped_at(library, &raw const __ehdr_start)
        };
        !is_go && !has_capabilities() && loader_of(start).is_some_and(are_ours)
    }
}

/// Empty if its name lies beyond `start`.
fn loader_of(start: &[u8]) -> Option<&[u8]> {
    const HEADER_LEN: usize = 56;
    let word = |bytes: &[u8], at| Some(u64::from_ne_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let count = u16::from_ne_bytes(*start.get(56..)?.first_chunk()?);
    let Some(headers) = start.get(word(start, 32)?..) else { return Some(&[]) };
    let is_loader = |header: &&[u8]| header.starts_with(&libc::PT_INTERP.to_ne_bytes());
    let header = headers.chunks_exact(HEADER_LEN).take(count.into()).find(is_loader)?;
    let name = start.get(word(header, 8)?..).and_then(|rest| CStr::from_bytes_until_nul(rest).ok());
    Some(name.unwrap_or_default().to_bytes())
}

/// Whether `path` still leads to the same file, which it may not after a change of root. The build id lies in the part
/// that is compared.
///
/// # Safety
/// `object` is null, or the start of a loaded object.
unsafe fn is_mapped_at(path: &[u8], object: *const u8) -> bool {
    const LEN: usize = 1024;
    let start = Fd::open(path, OFlags::RDONLY | OFlags::NONBLOCK).and_then(|file| file.read_at(0, LEN));
    // SAFETY: as the caller promises, and a mapping has at least a page.
    !object.is_null() && start.is_ok_and(|start| start == unsafe { std::slice::from_raw_parts(object, LEN) })
}

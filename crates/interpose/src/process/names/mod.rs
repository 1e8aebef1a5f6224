//! From what a program passes, a path or a descriptor, to the file that it is counted under.
//!
//! A name is absolute and leads to the file that the kernel used. Symbolic links stay as the program wrote
//! them, since resolving them would cost a system call for each open.

mod block_size;
mod latest;
mod path;

use std::cell::Cell;
use std::ffi::{c_char, c_int};
use std::sync::atomic::{Ordering::SeqCst, compiler_fence};

use iotrace_counters::Kind;
use iotrace_counters::state::{File, Untracked};

use self::path::Base;
use super::thread::{self, Slot};
use crate::layers::posix;
use crate::lifecycle::launch;
use crate::process;
use crate::sys::guard;

pub(crate) use block_size::learn_block_size;
pub(crate) use path::directory_changed;

#[derive(Clone, Copy)]
pub(crate) enum Named {
    File(&'static File),
    Untracked(Untracked),
}

impl Named {
    #[inline(always)]
    pub(crate) fn file(self) -> Option<&'static File> {
        if let Self::File(file) = self { Some(file) } else { None }
    }
}

/// A slot's room for building names. Each is taken while in use, so a jump out of a signal handler only leaks it.
#[derive(Default)]
pub(crate) struct Buffers {
    name: Lent<Vec<u8>>,
    base: Lent<Base>,
    latest: latest::Latest,
}

/// A value behind a single word. One of several words could be left half stored by such a jump.
#[derive(Default)]
struct Lent<T>(Cell<Option<Box<T>>>);

impl<T: Default> Lent<T> {
    fn take(&self) -> Box<T> {
        let value = self.0.take();
        // The fences keep all changes to the value within the time that it is out.
        compiler_fence(SeqCst);
        value.unwrap_or_default()
    }

    fn set(&self, value: Box<T>) {
        compiler_fence(SeqCst);
        self.0.set(Some(value));
    }
}

impl Buffers {
    fn with_name<T>(&self, work: impl FnOnce(&mut Vec<u8>) -> T) -> T {
        let mut name = self.name.take();
        name.clear();
        let result = work(&mut name);
        self.name.set(name);
        result
    }
}

const UNNAMED: Named = Named::Untracked(Untracked::Unnamed);

/// The file that `path` names, from `folder` if it is relative.
#[inline]
pub(crate) fn resolve(slot: &Slot, folder: c_int, path: &[u8]) -> Named {
    let (latest, is_absolute) = (&slot.buffers.latest, path.starts_with(b"/"));
    let origin = if is_absolute { None } else { path::origin(folder) };
    let known =
        if is_absolute { latest.named(path) } else { origin.and_then(|at| latest.reached_by(at, path)) };
    if let Some(file) = known {
        return Named::File(file);
    }
    let named = if path::is_plain_absolute(path) {
        intern(slot, path)
    } else {
        slot.buffers
            .with_name(|name| path::join(slot, folder, path, name).map_or(UNNAMED, |()| intern(slot, name)))
    };
    latest.set(named.file(), origin, path);
    named
}

/// The file that the kernel says `fd` is open on; `None` if it is not open.
pub(crate) fn of_descriptor(slot: &Slot, fd: c_int) -> Option<Named> {
    let named = slot.buffers.with_name(|name| {
        path::of_descriptor(fd, name)?;
        if name == b"anon_inode:[io_uring]" {
            posix::asynchronous::RINGS.note();
        }
        let in_memory = [&b"/memfd:"[..], b"/SYSV"].iter().any(|start| name.starts_with(start));
        Some(if name.starts_with(b"/") && !in_memory { intern(slot, name) } else { UNNAMED })
    });
    // Without `/proc`, nothing has a name.
    named.or_else(|| {
        rustix::io::fcntl_getfd(crate::process::descriptors::borrow(fd)).is_ok().then_some(UNNAMED)
    })
}

/// Whether `path` is another name for a descriptor.
#[inline]
pub(crate) fn is_alias(path: &[u8]) -> bool {
    [&b"/dev/fd/"[..], b"/dev/std", b"/proc/self/fd/", b"/proc/self/cwd/"]
        .iter()
        .any(|start| path.starts_with(start))
}

/// The dataset or variable at `path` in `file`.
pub(crate) fn member(slot: &Slot, file: &File, path: &[u8]) -> Option<&'static File> {
    slot.buffers.with_name(|name| {
        path::append(name, &[file.name(), b":", path])?;
        slot.writer.file(name, path.len() as u32 + 1, || Some(file.kind()))
    })
}

/// What a standard stream is counted under when it leads to no tracked file.
pub(crate) fn standard_stream(slot: &Slot, fd: c_int) -> Option<&'static File> {
    let name = ["<STDIN>", "<STDOUT>", "<STDERR>"].get(usize::try_from(fd).ok()?)?;
    slot.writer.file(name.as_bytes(), 0, || Some(Kind::Standard))
}

#[inline]
fn intern(slot: &Slot, name: &[u8]) -> Named {
    let kind = || {
        let is_runtimes = || thread::local().nesting.in_runtime() || launch::is_runtime_file(name);
        process::settings()?
            .scope
            .tracks(name)
            .then(|| if is_runtimes() { Kind::Runtime } else { Kind::File })
    };
    slot.writer.file(name, 0, kind).map_or(Named::Untracked(Untracked::Excluded), Named::File)
}

/// What the kernel says of a pointer that the program passed as a path: 0 if a file of that name exists, else why
/// not. `EFAULT` and `ENAMETOOLONG` mean that it must not be read.
#[allow(unsafe_code)]
pub(crate) fn probe(path: *const c_char) -> c_int {
    let saved = guard::errno();
    // SAFETY: the kernel checks the address. No `CStr` may be made of it yet, so this can't be a call of rustix.
    let found = unsafe { libc::syscall(libc::SYS_faccessat, libc::AT_FDCWD, path, libc::F_OK) } == 0;
    let answer = if found { 0 } else { guard::errno() };
    guard::set_errno(saved);
    answer
}

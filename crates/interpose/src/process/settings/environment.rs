//! The process's arguments and environment, read and changed without `getenv` and `setenv`: the first does not
//! work before libc has started, the second calls the program's allocator, and shells replace both.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char};

use iotrace_counters::Text;
use iotrace_live::system::Fd;
use rustix::fs::OFlags;

use crate::sys::{c_string, errno, probe_path};

/// The most of a command line that a log keeps.
pub(super) const MAX_COMMAND_LEN: usize = 16 << 10;

unsafe extern "C" {
    static mut environ: *const *const c_char;
}

pub(crate) struct Environment {
    /// Each is `NAME=value`.
    entries: Vec<&'static CStr>,
    changed: bool,
}

impl Environment {
    /// Only for start-up, before the program has threads that could change it.
    pub(crate) fn read() -> Self {
        // SAFETY: `environ` is null or a list that ends in null, and its strings are never freed.
        let mut entries: Vec<_> = unsafe { strings(environ) }.collect();
        if entries.is_empty() {
            let initial = Vec::leak(read_proc(c"/proc/self/environ"));
            let strings = initial.split_inclusive(|&byte| byte == 0);
            entries.extend(strings.filter_map(|entry| CStr::from_bytes_with_nul(entry).ok()));
        }
        Self { entries, changed: false }
    }

    /// The one in `list`. It is not for keeping.
    ///
    /// # Safety
    /// `list` is null, or a list of strings that ends in null. Nothing changes it while the result is in use.
    pub(crate) unsafe fn of(list: *const *const c_char) -> Self {
        // SAFETY: as the caller promises.
        Self { entries: unsafe { strings(list) }.collect(), changed: false }
    }

    /// As [`of`](Self::of), for a list that the kernel has not vouched for yet. `None` if it can't be read.
    ///
    /// # Safety
    /// Nothing unmaps or changes `list` while the result is in use.
    pub(crate) unsafe fn checked(list: *const *const c_char) -> Option<Self> {
        let mut readable_pages = Vec::new();
        let mut is_readable = |address: *const c_char| {
            let page = address.addr() / rustix::param::page_size();
            // With no folder to look in, the kernel does no more than read the address.
            let is_new = !readable_pages.contains(&page);
            readable_pages.extend(is_new.then_some(page));
            !is_new || probe_path(-1, address) != libc::EFAULT
        };
        for entry in (0..)
            .map(|at| list.wrapping_add(at))
            .take_while(|_| !list.is_null() && list != Self::current_list())
        {
            (entry.is_aligned() && is_readable(entry.cast())).then_some(())?;
            // SAFETY: the kernel has just read from its page.
            match unsafe { entry.read() } {
                string if string.is_null() => break,
                string => is_readable(string).then_some(())?,
            }
        }
        // SAFETY: as the caller promises, and the list has been checked.
        Some(unsafe { Self::of(list) })
    }

    /// The list that `execv` and `execvp` pass on.
    pub(crate) fn current_list() -> *const *const c_char {
        // SAFETY: only the pointer is read.
        unsafe { environ }
    }

    /// An empty value counts as none.
    pub(crate) fn get(&self, name: &str) -> Option<&'static [u8]> {
        self.entries.iter().find_map(|entry| value_of(name, entry)).filter(|value| !value.is_empty())
    }

    /// Each is `NAME=value`.
    pub(crate) fn entries(&self) -> impl DoubleEndedIterator<Item = &'static CStr> {
        self.entries.iter().copied()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static [u8]> {
        self.entries.iter().filter_map(|entry| entry.to_bytes().split(|&byte| byte == b'=').next())
    }

    /// Takes effect in the process with [`install`](Self::install).
    pub(crate) fn set(&mut self, name: &str, value: &[u8]) {
        let Ok(entry) = CString::new([name.as_bytes(), b"=", value].concat()) else { return };
        if self.get(name) != Some(value) {
            self.entries.retain(|entry| value_of(name, entry).is_none());
            self.entries.push(Box::leak(entry.into_boxed_c_str()));
            self.changed = true;
        }
    }

    pub(crate) fn unset(&mut self, name: &str) {
        self.changed |= self.entries.extract_if(.., |entry| value_of(name, entry).is_some()).count() > 0;
    }

    /// Removes the variable `name` and so many that follow it.
    pub(crate) fn remove_from(&mut self, name: &str, following: usize) {
        if let Some(at) = self.entries.iter().position(|entry| value_of(name, entry).is_some()) {
            self.entries.drain(at..self.entries.len().min((at + 1).saturating_add(following)));
            self.changed = true;
        }
    }

    /// Only for start-up, as for [`read`](Self::read).
    pub(crate) fn install(self) {
        if self.changed {
            let entries = self.entries.iter().map(|entry| entry.as_ptr().expose_provenance());
            let list = entries.chain([0]).chain(auxiliary_vector()).collect();
            // SAFETY: the list ends in null and lives for ever. libc copies a list that it did not allocate.
            unsafe { environ = Vec::<usize>::leak(list).as_ptr().cast() };
        }
    }

    /// The path that was given to `exec`. rustix would find it through `dlsym`, which start-up must not call.
    pub(crate) fn executed_file() -> &'static [u8] {
        // SAFETY: the entry is 0, or a string that the kernel put on the first stack.
        unsafe { c_string(libc::getauxval(libc::AT_EXECFN) as *const c_char) }.unwrap_or_default()
    }

    /// The command line, from the loader's list if we were given it.
    ///
    /// # Safety
    /// `list` is null, or a list of strings that ends in null.
    pub(crate) unsafe fn command(list: *const *const c_char) -> Vec<Text> {
        if list.is_null() {
            let line = read_proc(c"/proc/self/cmdline");
            return line
                .strip_suffix(b"\0")
                .unwrap_or(&line)
                .split(|&byte| byte == 0)
                .map(Text::from)
                .collect();
        }
        // SAFETY: as the caller promises. More than this would not fit in a log.
        unsafe { strings(list) }
            .take(MAX_COMMAND_LEN / 2)
            .map(|argument| argument.to_bytes().into())
            .collect()
    }
}

/// What follows the first environment in memory, where some programs look for it.
fn auxiliary_vector() -> impl Iterator<Item = usize> {
    let entry = |kind| {
        errno::set(0);
        // SAFETY: this only reads what the kernel gave the process.
        let value = unsafe { libc::getauxval(kind) };
        (errno::get() == 0).then_some([kind as usize, value as usize])
    };
    (1..64).filter_map(entry).flatten().chain([libc::AT_NULL as usize, 0])
}

#[inline]
fn value_of(name: &str, entry: &'static CStr) -> Option<&'static [u8]> {
    let (start, rest) = entry.to_bytes().split_at_checked(name.len())?;
    rest.strip_prefix(b"=").filter(|_| start == name.as_bytes())
}

/// # Safety
/// `list` is null, or a list that ends in null of strings that live for ever.
unsafe fn strings(list: *const *const c_char) -> impl Iterator<Item = &'static CStr> {
    // SAFETY: as the caller promises; nothing is read past the first null.
    (0..).map_while(move |at| unsafe {
        (!list.is_null() && !(*list.add(at)).is_null()).then(|| CStr::from_ptr(*list.add(at)))
    })
}

fn read_proc(path: &CStr) -> Vec<u8> {
    Fd::open(path, OFlags::RDONLY).and_then(|fd| fd.read_to_end(8 << 20)).unwrap_or_default()
}

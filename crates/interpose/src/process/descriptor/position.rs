//! A model of each open file's offset, which spares a system call for each read and write.
//!
//! Duplicates share one offset. Where the model can't know (inherited, appending, under a stream, or shared with
//! another process) the kernel is asked. Among racing threads the highest byte is exact, a call's own offset not.

use std::ffi::c_int;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU32, AtomicUsize};

use rustix::fs::{OFlags, fcntl_getfl, fstat, tell};
use rustix::io::Errno;

use crate::sys::borrow_fd;

/// Rises whenever another process may have come to share our open files. Older offsets are no longer trusted.
static GENERATION: AtomicU32 = AtomicU32::new(1);
/// The generation since which no child has started that may still have our open files.
static ALONE_SINCE: AtomicU32 = AtomicU32::new(1);
/// How many threads are within [`sharing_positions`].
static WAITING: AtomicU32 = AtomicU32::new(0);
const NEVER: u32 = 0;
/// For a file without an offset, such as a named pipe, whose bytes are simply numbered.
const ALWAYS: u32 = u32::MAX;

/// The offsets that duplicates share. When all are in use, further duplicates ask the kernel.
static SHARED: [Shared; 64] = [const { Shared { users: AtomicU32::new(0), offset: Offset::new() } }; _];

pub(crate) fn distrust_positions() {
    ALONE_SINCE.fetch_max(GENERATION.fetch_add(1, Relaxed).wrapping_add(1), Relaxed);
}

/// Runs a child to its end. Afterwards, an offset that the kernel confirms once is trusted again.
pub(crate) fn sharing_positions<R>(run_child: impl FnOnce() -> R) -> R {
    WAITING.fetch_add(1, Relaxed);
    GENERATION.fetch_add(1, Relaxed);
    let result = run_child();
    // For the files that other threads have opened meanwhile.
    GENERATION.fetch_add(1, Relaxed);
    WAITING.fetch_sub(1, Relaxed);
    result
}

/// How a descriptor's offset begins.
#[derive(Clone, Copy)]
pub(crate) struct InitialOffset {
    pub(crate) at_zero: bool,
    pub(crate) appends: bool,
}

impl InitialOffset {
    pub(crate) fn inherited(fd: c_int) -> Self {
        Self {
            at_zero: false,
            appends: fcntl_getfl(borrow_fd(fd)).is_ok_and(|flags| flags.contains(OFlags::APPEND)),
        }
    }
}

/// Relaxed throughout: the program must order its own uses of one descriptor.
struct Offset {
    value: AtomicI64,
    /// The last generation in which `value` is right.
    trusted: AtomicU32,
    appends: AtomicBool,
}

impl Offset {
    const fn new() -> Self {
        Self { value: AtomicI64::new(0), trusted: AtomicU32::new(NEVER), appends: AtomicBool::new(false) }
    }

    #[inline]
    fn set(&self, value: i64, trusted: u32, appends: bool) {
        self.value.store(value, Relaxed);
        self.trusted.store(trusted, Relaxed);
        self.appends.store(appends, Relaxed);
    }

    /// The true offset of `fd`, which the model takes to be `expected`.
    #[inline(never)]
    fn ask_kernel(&self, fd: c_int, expected: i64) -> Option<i64> {
        let (trusted, generation) = (self.trusted.load(Relaxed), GENERATION.load(Relaxed));
        // A daemon that the child has left behind may write to the standard streams, but hardly to other files.
        let is_alone =
            fd > libc::STDERR_FILENO && WAITING.load(Relaxed) == 0 && trusted >= ALONE_SINCE.load(Relaxed);
        match tell(borrow_fd(fd)) {
            Ok(end) => {
                if is_alone && end as i64 == expected {
                    let _ = self.trusted.compare_exchange(trusted, generation, Relaxed, Relaxed);
                }
                Some(end as i64)
            }
            Err(error) => {
                if error == Errno::SPIPE {
                    self.trusted.store(ALWAYS, Relaxed);
                }
                None
            }
        }
    }
}

#[repr(align(64))]
struct Shared {
    users: AtomicU32,
    offset: Offset,
}

pub(crate) struct Position {
    own: Offset,
    /// 0, or one more than an index into [`SHARED`].
    shared: AtomicUsize,
}

impl Position {
    pub(crate) const fn new() -> Self {
        Self { own: Offset::new(), shared: AtomicUsize::new(0) }
    }

    #[inline(always)]
    fn shared(&self) -> Option<&'static Shared> {
        SHARED.get(self.shared.load(Acquire).wrapping_sub(1))
    }

    #[inline(always)]
    fn offset(&self) -> &Offset {
        self.shared().map_or(&self.own, |shared| &shared.offset)
    }

    #[inline]
    pub(crate) fn start(&self, InitialOffset { at_zero, appends }: InitialOffset) {
        self.own.set(0, if at_zero && !appends { GENERATION.load(Relaxed) } else { NEVER }, appends);
    }

    #[inline]
    pub(crate) fn release(&self) {
        if self.shared().is_some()
            && let Some(shared) = SHARED.get(self.shared.swap(0, AcqRel).wrapping_sub(1))
        {
            shared.users.fetch_sub(1, Release);
        }
    }

    pub(crate) fn share(&self, original: &Position) {
        if original.shared().is_none() {
            original.move_to_shared();
        }
        self.own.set(0, NEVER, original.appends());
        match original.shared() {
            Some(shared) => {
                shared.users.fetch_add(1, Relaxed);
                self.shared.store(original.shared.load(Relaxed), Release);
            }
            None => original.distrust(),
        }
    }

    fn move_to_shared(&self) {
        let claim = |shared: &Shared| shared.users.compare_exchange(0, 1, Acquire, Relaxed).is_ok();
        let Some(at) = SHARED.iter().position(claim) else { return };
        SHARED[at].offset.set(self.own.value.load(Relaxed), self.own.trusted.load(Relaxed), self.appends());
        if self.shared.compare_exchange(0, at + 1, AcqRel, Relaxed).is_err() {
            SHARED[at].users.store(0, Release);
        }
    }

    /// Something that we don't see moves the offset from now on.
    pub(crate) fn distrust(&self) {
        self.offset().trusted.store(NEVER, Relaxed);
    }

    #[inline(always)]
    pub(crate) fn appends(&self) -> bool {
        self.offset().appends.load(Relaxed)
    }

    pub(crate) fn set_appends(&self, appends: bool) {
        if self.offset().appends.swap(appends, Relaxed) != appends {
            self.distrust();
        }
    }

    pub(crate) fn seek(&self, offset: i64) {
        self.offset().value.store(offset, Relaxed);
    }

    /// Where the access started that has just moved the offset of `fd` by `bytes`.
    #[inline(always)]
    pub(crate) fn advance(&self, fd: c_int, bytes: i64) -> i64 {
        let offset = self.offset();
        let start = offset.value.fetch_add(bytes, Relaxed);
        if offset.trusted.load(Relaxed) >= GENERATION.load(Relaxed) {
            return start;
        }
        offset.ask_kernel(fd, start.wrapping_add(bytes)).map_or(start, |end| (end - bytes).max(0))
    }

    /// Where a write started that has just appended `bytes`, whatever offset it named.
    #[cold]
    #[inline(never)]
    pub(crate) fn appended(fd: c_int, bytes: i64) -> i64 {
        fstat(borrow_fd(fd)).map_or(0, |stat| (stat.st_size - bytes).max(0))
    }
}

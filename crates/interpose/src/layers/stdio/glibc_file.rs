//! A view of glibc's `FILE`. Its first fields are ABI: `getc_unlocked` and `putc_unlocked` are compiled into
//! programs as uses of them.

use std::ffi::c_int;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicPtr, AtomicUsize};

use iotrace_counters::Direction;
use libc::FILE;

const UNBUFFERED: c_int = 0x2;
const ERROR_SEEN: c_int = 0x20;
const IN_BACKUP: c_int = 0x100;
const LINE_BUFFERED: c_int = 0x200;
const IS_APPENDING: c_int = 0x1000;
const IS_FILE: c_int = 0x2000;
const USER_LOCKS: c_int = 0x8000;

/// Atomics, since another thread may be inside libc with the same stream.
#[repr(C)]
pub(super) struct GlibcFile {
    flags: AtomicI32,
    read_next: AtomicUsize,
    read_end: AtomicUsize,
    read_start: AtomicUsize,
    write_start: AtomicUsize,
    write_next: AtomicUsize,
    write_end: AtomicUsize,
    area_start: AtomicUsize,
    area_end: AtomicUsize,
    saved_start: AtomicUsize,
    _backup_start: AtomicUsize,
    saved_end: AtomicUsize,
    _markers: AtomicUsize,
    pub(super) older: AtomicPtr<FILE>,
    fd: AtomicI32,
    _private: [AtomicI32; 19],
    orientation: AtomicI32,
}

const _: () = assert!(
    std::mem::offset_of!(GlibcFile, fd) == 112 && std::mem::offset_of!(GlibcFile, orientation) == 192
);

impl GlibcFile {
    /// # Safety
    /// `file` is null, or a stream that stays open while the view is used.
    #[inline(always)]
    pub(super) unsafe fn of<'a>(file: *mut FILE) -> Option<&'a Self> {
        // SAFETY: as the caller promises.
        unsafe { file.cast::<Self>().as_ref() }
    }

    #[inline(always)]
    fn has(&self, flag: c_int) -> bool {
        self.flags.load(Relaxed) & flag != 0
    }

    /// Negative for a stream on memory or on a cookie.
    #[inline(always)]
    pub(super) fn descriptor(&self) -> c_int {
        if self.has(IS_FILE) { self.number() } else { -1 }
    }

    /// The descriptor of a stream that is known to have one.
    #[inline(always)]
    pub(super) fn number(&self) -> c_int {
        self.fd.load(Relaxed)
    }

    pub(super) fn has_error(&self) -> bool {
        self.has(ERROR_SEEN)
    }

    pub(super) fn is_unbuffered(&self) -> bool {
        self.has(UNBUFFERED)
    }

    pub(super) fn is_line_buffered(&self) -> bool {
        self.has(LINE_BUFFERED)
    }

    /// The size of the buffer.
    pub(super) fn capacity(&self) -> usize {
        self.area_end.load(Relaxed).saturating_sub(self.area_start.load(Relaxed))
    }

    pub(super) fn appends(&self) -> bool {
        self.has(IS_APPENDING)
    }

    pub(super) fn locks_itself(&self) -> bool {
        !self.has(USER_LOCKS)
    }

    pub(super) fn is_wide(&self) -> bool {
        self.orientation.load(Relaxed) > 0
    }

    /// The address of the next byte to be read or written.
    #[inline(always)]
    pub(super) fn next(&self, direction: Direction) -> usize {
        direction.pick(&self.read_next, &self.write_next).load(Relaxed)
    }

    /// The address at which the bytes to be read end, or the room for writing.
    #[inline(always)]
    pub(super) fn end(&self, direction: Direction) -> usize {
        direction.pick(&self.read_end, &self.write_end).load(Relaxed)
    }

    /// Whether that many bytes can be moved without a system call. A line-buffered stream has no room for any.
    #[inline(always)]
    pub(super) fn serves(&self, direction: Direction, bytes: usize) -> bool {
        bytes <= self.end(direction).saturating_sub(self.next(direction))
    }

    /// Bytes that can be read without a system call.
    #[inline(always)]
    pub(super) fn unread(&self) -> usize {
        self.read_end.load(Relaxed).saturating_sub(self.read_next.load(Relaxed))
    }

    /// Bytes that wait to be written.
    pub(super) fn unwritten(&self) -> usize {
        self.write_next.load(Relaxed).saturating_sub(self.write_start.load(Relaxed))
    }

    /// Bytes of the buffer that have been read since it was last filled.
    pub(super) fn consumed(&self) -> usize {
        self.read_next.load(Relaxed).saturating_sub(self.read_start.load(Relaxed))
    }

    /// Whether the call that has just moved `bytes` filled the buffer anew, wrote it out, or went past it.
    pub(super) fn went_to_kernel(&self, direction: Direction, bytes: usize) -> bool {
        direction.pick(self.consumed() <= bytes, self.unwritten() < bytes) && bytes > 0 && !self.is_wide()
    }

    /// How far the stream's position is ahead of its descriptor's.
    pub(super) fn lead(&self) -> i64 {
        let distance =
            |to: &AtomicUsize, from: &AtomicUsize| to.load(Relaxed).wrapping_sub(from.load(Relaxed)) as i64;
        match self.unwritten() {
            0 if self.has(IN_BACKUP) => distance(&self.saved_start, &self.saved_end) - self.unread() as i64,
            0 => -(self.unread() as i64),
            unwritten if self.appends() => unwritten as i64,
            _ => distance(&self.write_next, &self.read_end),
        }
    }

    /// How many bytes up to and including `delimiter` are in the buffer, looking at no more than `most`.
    #[inline]
    pub(super) fn line_len(&self, delimiter: c_int, most: usize) -> Option<usize> {
        let start = self.read_next.load(Relaxed);
        let len = self.read_end.load(Relaxed).saturating_sub(start).min(most);
        if len == 0 {
            return None;
        }
        // SAFETY: those bytes are in the buffer, which is freed only when the stream is closed.
        let found = unsafe { libc::memchr(std::ptr::with_exposed_provenance(start), delimiter, len) };
        if found.is_null() { (len == most).then_some(len) } else { Some(found.addr() - start + 1) }
    }

    /// Changes, almost surely, when the buffer is filled anew.
    pub(super) fn fingerprint(&self) -> (usize, u128) {
        let end = self.read_end.load(Relaxed);
        let is_long = end.saturating_sub(self.read_start.load(Relaxed)) >= 16;
        // SAFETY: as in `line_len`.
        let last_bytes = || unsafe { std::ptr::with_exposed_provenance::<u128>(end - 16).read_unaligned() };
        (end, if is_long { last_bytes() } else { 0 })
    }
}

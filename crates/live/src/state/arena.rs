//! Memory that only grows, in segments, addressed by offsets that mean the same in any process.
//!
//! A fresh arena is all zeroes. Each allocation starts with a tag word that states its type and length and is
//! written before anything else, so a reader can walk a segment at any moment, skipping zeroes.
#![allow(unsafe_code)]

use std::arch::asm;
use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU8, AtomicU32, AtomicU64};

use super::layout::Header;
use super::plain::{Link, LinkCell, Plain};

/// Where a state's memory comes from. All of it is zeroed, and is never taken away while in use.
pub trait Memory: Sync {
    /// `bytes` bytes at `offset` of the state's file, or of anonymous memory in its place.
    fn segment(&self, offset: u64, bytes: usize) -> Option<&'static [AtomicU64]>;
    /// Memory that no other process needs to see, and all of which will be used.
    fn scratch(&self, words: usize) -> Option<&'static [AtomicU64]>;

    /// Runs `grow`, if it can while no other thread does: threads that raced would each be left with a copy.
    fn one_at_a_time(&self, grow: &mut dyn FnMut()) {
        grow();
    }

    /// Whether anonymous memory has taken the file's place for any segment.
    fn has_left_file(&self) -> bool {
        false
    }
}

const SEGMENTS: usize = 256;
const WORD_BITS: u32 = 24;
const SMALLEST_SEGMENT: usize = 16 << 10;
/// Reservations are whole cache lines, so that two writers never share one.
const LINE_WORDS: usize = 8;
/// About what two files take that are used once.
const FETCH_AHEAD_WORDS: usize = 64;
const WALK_AHEAD_WORDS: usize = 256;

#[inline]
fn split(offset: u32) -> (usize, usize) {
    ((offset >> WORD_BITS) as usize, (offset & ((1 << WORD_BITS) - 1)) as usize)
}

#[inline(always)]
pub(super) fn prefetch(address: *const AtomicU64) {
    // SAFETY: these are hints, which never fault, whatever the address.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("prefetcht1 [{}]", in(reg) address.addr(), options(nostack, nomem, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        asm!("prfm pldl2keep, [{}]", in(reg) address.addr(), options(nostack, nomem, preserves_flags));
    }
}

pub(super) struct Arena<'a> {
    /// Null, or the start of `lengths[i]` words that live for `'a`. The length is stored first.
    bases: [AtomicPtr<AtomicU64>; SEGMENTS],
    lengths: [AtomicU32; SEGMENTS],
    /// By segment: a bit for each tag that may occur in it, so that a walk can skip most.
    tags: [AtomicU32; SEGMENTS],
    /// The offset of the first free word. A copy does not tell which that is, and has the highest.
    top: AtomicU32,
    page_size: usize,
    memory: PhantomData<&'a [AtomicU64]>,
}

impl<'a> Arena<'a> {
    pub(super) fn empty(page_size: usize) -> Self {
        let (bases, lengths) = ([const { AtomicPtr::new(null_mut()) }; _], [const { AtomicU32::new(0) }; _]);
        let tags = [const { AtomicU32::new(0) }; _];
        Self { bases, lengths, tags, top: AtomicU32::new(0), page_size, memory: PhantomData }
    }

    /// An arena over a copy of a state file.
    pub(super) fn over(mut words: &'a [AtomicU64], page_size: usize) -> Self {
        let mut arena = Self::empty(page_size);
        for index in 0..SEGMENTS {
            let segment;
            (segment, words) = words.split_at(words.len().min(arena.segment_bytes(index) / 8));
            *arena.lengths[index].get_mut() = segment.len() as u32;
            *arena.tags[index].get_mut() = u32::MAX;
            *arena.bases[index].get_mut() = segment.as_ptr().cast_mut();
        }
        *arena.top.get_mut() = u32::MAX;
        arena
    }

    pub(super) fn page_size(&self) -> usize {
        self.page_size
    }

    /// Small at first, since most processes do little, and never much more than a sixteenth of all before it.
    fn segment_bytes(&self, index: usize) -> usize {
        let bytes = match index {
            0..4 => SMALLEST_SEGMENT << index.saturating_sub(1),
            _ => (128 << 10) << ((index - 4) / 16).min(9),
        };
        bytes.max(self.page_size)
    }

    fn segment_offset(&self, index: usize) -> usize {
        (0..index).map(|earlier| self.segment_bytes(earlier)).sum()
    }

    #[inline]
    fn segment(&self, index: usize) -> &'a [AtomicU64] {
        let base = self.bases[index].load(Acquire);
        if base.is_null() {
            return &[];
        }
        // SAFETY: by the invariant of `bases`; the acquire above makes the length visible.
        unsafe { std::slice::from_raw_parts(base, self.lengths[index].load(Relaxed) as usize) }
    }

    /// The bytes up to the first free word.
    pub(super) fn len(&self) -> usize {
        let (index, word) = split(self.top.load(Relaxed));
        self.segment_offset(index) + word * 8
    }

    /// What a `T` takes if it is reserved by itself.
    pub(super) const fn reserved_bytes<T: Plain>() -> usize {
        T::WORDS.next_multiple_of(LINE_WORDS) * 8
    }

    /// Reserves words for one writer, unless the arena would then hold more than `limit` bytes.
    pub(super) fn reserve(&self, words: usize, limit: usize, memory: &dyn Memory) -> Option<u32> {
        let words = words.next_multiple_of(LINE_WORDS);
        // Relaxed: the top only shares out room; content is published by links and tags.
        let mut top = self.top.load(Relaxed);
        loop {
            let (mut index, mut word) = split(top);
            while (word + words) * 8 > self.segment_bytes(index) {
                (index, word) = (Some(index + 1).filter(|&next| next < SEGMENTS)?, 0);
            }
            let offset = self.segment_offset(index);
            if offset + (word + words) * 8 > limit {
                return None;
            }
            if self.segment(index).is_empty() {
                memory.one_at_a_time(&mut || self.map(index, offset, memory));
                self.segment(index).first()?;
            }
            let start = (index as u32) << WORD_BITS | word as u32;
            match self.top.compare_exchange(top, start + words as u32, Relaxed, Relaxed) {
                Ok(_) => return Some(start),
                Err(moved) => top = moved,
            }
        }
    }

    #[cold]
    fn map(&self, index: usize, offset: usize, memory: &dyn Memory) {
        let words = self.segment_bytes(index) / 8;
        if !self.segment(index).is_empty() {
            return;
        }
        let Some(segment) = memory.segment(offset as u64, words * 8).and_then(|all| all.get(..words)) else {
            return;
        };
        self.lengths[index].store(words as u32, Relaxed);
        let _ = self.bases[index].compare_exchange(null_mut(), segment.as_ptr().cast_mut(), AcqRel, Acquire);
        if memory.has_left_file() {
            self.get(Link::<Header>::at(0)).inspect(|header| header.outgrew_file.set(1));
        }
    }

    /// In all segments, used or not.
    pub(super) fn words(&self) -> usize {
        (0..SEGMENTS).map(|index| self.segment(index).len()).sum()
    }

    /// Tags reserved room as a `T` of `words` words in all.
    pub(super) fn claim<T: Plain>(&self, room: u32, words: usize) -> Option<(Link<T>, &'a T)> {
        let (index, word) = split(room);
        if self.tags[index].load(Relaxed) & 1 << T::TAG == 0 {
            self.tags[index].fetch_or(1 << T::TAG, Relaxed);
        }
        let tag = self.segment(index).get(word)?;
        tag.store((words as u64) << 8 | u64::from(T::TAG), Relaxed);
        // Fresh memory is in no cache. That of the next files is fetched during the program's next system call.
        for line in 0..T::WORDS.div_ceil(LINE_WORDS).min(4) + 1 {
            prefetch(std::ptr::from_ref(tag).wrapping_add(FETCH_AHEAD_WORDS + line * LINE_WORDS));
        }
        // The tag must be in place before any of the body, which a walk would otherwise take for a tag.
        std::sync::atomic::fence(Release);
        Some((Link::at(room), self.get(Link::at(room))?))
    }

    #[inline]
    pub(super) fn get<T: Plain>(&self, link: Link<T>) -> Option<&'a T> {
        let (index, word) = split(link.offset());
        let body = self.segment(index).get(word + 1..word + T::WORDS)?;
        // SAFETY: `body` is large enough and aligned to 8, and any bits are a valid `Plain`.
        Some(unsafe { &*body.as_ptr().cast::<T>() })
    }

    /// Follows a link that may be corrupt, or lead to a segment that never reached the file.
    pub(super) fn follow<T: Plain>(&self, link: &LinkCell<T>) -> Option<&'a T> {
        let link = link.get()?;
        let (index, word) = split(link.offset());
        (self.segment(index).get(word)?.load(Relaxed) as u8 == T::TAG).then(|| self.get(link))?
    }

    /// The `len` bytes that follow the `T` in its allocation.
    #[inline]
    pub(super) fn tail<T: Plain>(&self, link: Link<T>, len: usize) -> Option<&'a [AtomicU8]> {
        let (index, word) = split(link.offset());
        let words = self.segment(index).get(word + T::WORDS..)?.get(..len.div_ceil(8))?;
        // SAFETY: the words cover `len` bytes, and a tail is only ever accessed as bytes.
        Some(unsafe { std::slice::from_raw_parts(words.as_ptr().cast(), len) })
    }

    /// Fills the tail of an allocation that nobody else knows of yet.
    pub(super) fn fill_tail<T: Plain>(&self, link: Link<T>, bytes: &[u8]) -> Option<&'a [u8]> {
        let tail = self.tail(link, bytes.len())?;
        // SAFETY: atomics may be written through a shared reference; the length that tells readers of these
        // bytes is published only afterwards.
        unsafe {
            tail.as_ptr().cast::<u8>().cast_mut().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len())
        };
        self.settled_tail(link, bytes.len())
    }

    /// Bytes of a tail that were published, and so never change again.
    pub(super) fn settled_tail<T: Plain>(&self, link: Link<T>, len: usize) -> Option<&'a [u8]> {
        // SAFETY: `AtomicU8` has the layout of `u8`, and tails are only appended to.
        self.tail(link, len).map(|tail| unsafe { std::slice::from_raw_parts(tail.as_ptr().cast(), len) })
    }

    /// Every `T` with the size of its tail, oldest first for any one writer.
    pub(super) fn all<T: Plain + 'a>(&self) -> impl Iterator<Item = (Link<T>, &'a T, usize)> {
        let mut next = (0, 0);
        std::iter::from_fn(move || {
            let (link, words) = self.find(&mut next, T::TAG, T::WORDS)?;
            Some((Link::at(link), self.get(Link::at(link))?, (words - T::WORDS) * 8))
        })
    }

    /// The offset and length of the first allocation from `next` on that has that tag and at least `least` words.
    fn find(&self, (index, word): &mut (usize, usize), wanted: u8, least: usize) -> Option<(u32, usize)> {
        // Most of a short process's only segment is free, and zeroes are skipped one by one.
        let (last_index, last_len) = split(self.top.load(Relaxed));
        while *index <= last_index {
            let segment = match self.segment(*index) {
                _ if self.tags[*index].load(Relaxed) & 1 << wanted == 0 => &[],
                last if *index == last_index => last.get(..last_len).unwrap_or(last),
                full => full,
            };
            let mut at = *word;
            while let Some(tag) = segment.get(at).map(|tag| tag.load(Acquire)) {
                // Each step depends on the last, and the processor does not look past the end of a page by itself.
                [0, 1].into_iter().for_each(|line| {
                    prefetch(segment.as_ptr().wrapping_add(at + WALK_AHEAD_WORDS + line * LINE_WORDS))
                });
                let words = (tag >> 8) as usize;
                if tag as u8 == wanted && words >= least {
                    *word = at + words;
                    return Some(((*index as u32) << WORD_BITS | at as u32, words));
                }
                at += words.max(1);
            }
            (*index, *word) = (*index + 1, 0);
        }
        None
    }
}

/// The `len` bytes that follow `owner`, for a caller that has no arena at hand.
///
/// # Safety
/// `owner` lies in a live arena, and `len` bytes of its tail were published.
#[inline]
pub(super) unsafe fn tail_of<T: Plain>(owner: &T, len: usize) -> &[u8] {
    let start = std::ptr::from_ref(owner).addr() + (T::WORDS - 1) * 8;
    // SAFETY: as the caller promises; the mapping's provenance was exposed when it was made.
    unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(start), len) }
}

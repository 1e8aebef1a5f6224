//! What the state is made of: atomics, and links that mean the same in any process.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI64, AtomicU8, AtomicU32, AtomicU64};

/// A type that may be laid over any words of the arena.
///
/// # Safety
/// It is `repr(C)`, consists only of atomics, and is aligned to at most 8 bytes.
pub(super) unsafe trait Plain: Sized {
    const TAG: u8;
    /// With the tag.
    const WORDS: usize = 1 + size_of::<Self>().div_ceil(8);
}

/// Declares a [`Plain`] struct.
macro_rules! plain {
    ($(#[$doc:meta])* $tag:literal => $vis:vis struct $name:ident { $($(#[$about:meta])* $field_vis:vis $field:ident: $type:ty,)* }) => {
        $(#[$doc])* #[repr(C)] $vis struct $name { $($(#[$about])* $field_vis $field: $type,)* }
        #[allow(unsafe_code)]
        // SAFETY: the struct is `repr(C)`, and the assertion below admits only fields that are atomics.
        unsafe impl $crate::state::plain::Plain for $name { const TAG: u8 = $tag; }
        impl $crate::state::plain::Atomic for $name {}
        const _: () = { $($crate::state::plain::assert_atomic::<$type>();)* };
    };
}
pub(super) use plain;

/// For a cell that is not read before it is set.
pub(super) fn placeholder<T: Plain>() -> Cell<&'static T> {
    static NOWHERE: [AtomicU64; 32] = [const { AtomicU64::new(0) }; _];
    const { assert!(size_of::<T>() <= 32 * 8) };
    // SAFETY: the words are enough and aligned to 8, and any bits are a valid `Plain`.
    Cell::new(unsafe { &*NOWHERE.as_ptr().cast() })
}

/// One that is in no arena.
#[inline(always)]
pub(super) fn zeroed<T: Plain>() -> T {
    // SAFETY: any bits are a valid `Plain`.
    unsafe { std::mem::zeroed() }
}

/// Holds nothing but atomics of at most 8 bytes.
pub(super) trait Atomic {}
impl Atomic for Word {}
impl Atomic for AtomicU8 {}
impl Atomic for AtomicU32 {}
impl Atomic for AtomicU64 {}
impl<T> Atomic for LinkCell<T> {}
impl<T: Atomic, const N: usize> Atomic for [T; N] {}
pub(super) const fn assert_atomic<T: Atomic>() {}

/// A counter with one writer. Relaxed: readers want a recent value, and no order among values.
#[repr(transparent)]
pub(super) struct Word(AtomicI64);

impl Word {
    pub(super) const fn zero() -> Self {
        Self(AtomicI64::new(0))
    }

    #[inline]
    pub(super) fn get(&self) -> i64 {
        self.0.load(Relaxed)
    }

    #[inline]
    pub(super) fn set(&self, value: i64) {
        self.0.store(value, Relaxed);
    }

    #[inline]
    pub(super) fn add(&self, amount: i64) {
        self.set(self.get().wrapping_add(amount));
    }

    #[inline]
    pub(super) fn raise_to(&self, value: i64) {
        self.set(self.get().max(value));
    }

    #[inline]
    pub(super) fn set_once(&self, value: i64) {
        if self.get() == 0 {
            self.set(value);
        }
    }

    /// For the few words that have many writers. Returns the previous value.
    pub(super) fn add_shared(&self, amount: i64) -> i64 {
        self.0.fetch_add(amount, Relaxed)
    }
}

/// The offset of an allocation's tag: a segment in the top 8 bits, a word of it in the rest.
pub(super) struct Link<T>(u32, PhantomData<fn() -> T>);

impl<T> Clone for Link<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Copy for Link<T> {}

impl<T> Link<T> {
    #[inline]
    pub(super) fn at(offset: u32) -> Self {
        Self(offset, PhantomData)
    }

    #[inline]
    pub(super) fn offset(self) -> u32 {
        self.0
    }
}

/// A link, or none: offset 0 is the header's, to which nothing links.
/// Release and acquire make the target's content visible before the link.
#[repr(transparent)]
pub(super) struct LinkCell<T>(AtomicU32, PhantomData<fn() -> T>);

impl<T> LinkCell<T> {
    #[inline]
    pub(super) fn get(&self) -> Option<Link<T>> {
        Some(self.0.load(Acquire)).filter(|&offset| offset != 0).map(Link::at)
    }

    pub(super) fn set(&self, link: Link<T>) {
        self.0.store(link.0, Release);
    }

    /// False if another thread linked first.
    pub(super) fn set_if_empty(&self, link: Link<T>) -> bool {
        self.0.compare_exchange(0, link.0, AcqRel, Acquire).is_ok()
    }
}

//! Takes the sizes and gaps of a busy file's irregular accesses, in few instructions and without a branch on either.
//!
//! Small sizes are counted at once. The rest waits: tallying many, with no system call between them to cool the
//! processor's caches, costs half as much.

use super::plain::{Word, plain};
use super::tally::{Crowd, Tally};
use super::{Writer, rarely};
use crate::size_bin;

const QUEUE_LEN: usize = 64;
/// Calls below this size are the cheapest, so that is where our own cost shows.
const SMALL: usize = 512;

plain! {
    20 => struct Queue {
        len: Word,
        values: [Word; QUEUE_LEN],
    }
}

impl Queue {
    fn waiting(&self) -> impl Iterator<Item = i64> {
        self.values.iter().take(self.len.get() as usize).map(Word::get)
    }

    /// The values are good until the next push.
    fn take(&self) -> &[Word] {
        let len = self.len.get() as usize;
        self.len.set(0);
        &self.values[..len.min(QUEUE_LEN)]
    }
}

plain! {
    16 => pub(super) struct Backlog {
        sizes: Queue,
        gaps: Queue,
        /// By size. The last takes all that are not small, and means nothing.
        small: [Word; SMALL + 1],
    }
}

impl Backlog {
    /// False, with nothing counted, if it is full.
    #[inline(always)]
    pub(super) fn push(&self, bytes: i64, gap: i64) -> bool {
        let (sizes, gaps) = (self.sizes.len.get(), self.gaps.len.get());
        if (sizes | gaps) as usize >= QUEUE_LEN {
            rarely();
            return false;
        }
        let place = (bytes as usize).min(SMALL);
        self.small[place].add(1);
        // Each value is stored, and kept only if the queue then grows over it.
        self.sizes.values[sizes as usize % QUEUE_LEN].set(bytes);
        self.sizes.len.set(sizes + i64::from(place == SMALL));
        self.gaps.values[gaps as usize % QUEUE_LEN].set(gap);
        self.gaps.len.set(gaps + i64::from(gap > 0));
        true
    }

    pub(super) fn latest_waiting_size(&self) -> Option<i64> {
        self.sizes.values.get((self.sizes.len.get() as usize).wrapping_sub(1)).map(Word::get)
    }

    pub(super) fn empty_into(&self, sizes: &Tally, strides: &Tally, writer: &Writer) {
        let waiting = self.sizes.take();
        waiting.iter().for_each(|bytes| sizes.bins[size_bin(bytes.get())].add(1));
        add_all(waiting, sizes, writer);
        add_all(self.gaps.take(), strides, writer);
    }

    /// Each size that no tally has, with a count. A size may come several times.
    pub(super) fn sizes(&self) -> impl Iterator<Item = (i64, i64)> {
        let small = (0..).zip(self.small[..SMALL].iter().map(Word::get)).filter(|&(_, count)| count > 0);
        small.chain(self.sizes.waiting().map(|bytes| (bytes, 1)))
    }

    /// As [`sizes`](Self::sizes), for the gaps.
    pub(super) fn strides(&self) -> impl Iterator<Item = (i64, i64)> {
        self.gaps.waiting().map(|gap| (gap, 1))
    }
}

fn add_all(values: &[Word], tally: &Tally, writer: &Writer) {
    match tally.has_overflowed().then(|| writer.luxury::<Crowd>(&tally.crowd)).flatten() {
        Some(crowd) => values.iter().for_each(|value| crowd.add(value.get())),
        None => values.iter().for_each(|value| tally.add(value.get(), 1)),
    }
}

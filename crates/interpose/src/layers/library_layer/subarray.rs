//! A part of a variable that is given by a length, and perhaps a stride, along each dimension.
#![allow(unsafe_code)]

use iotrace_counters::Tallied;

/// How many dimensions a shape keeps.
const SHAPE_RANK: usize = Tallied::SHAPE_LEN / 2;

#[derive(Clone, Copy, Default)]
pub(crate) struct Subarray {
    pub(crate) points: u64,
    /// The lengths, and then the strides, of the last dimensions.
    pub(crate) shape: [i64; Tallied::SHAPE_LEN],
}

impl Subarray {
    /// For a part that has no shape to tell.
    pub(crate) fn of_points(points: u64) -> Self {
        Self { points, ..Self::default() }
    }

    /// `lengths` and `strides` are the addresses of arrays. A null one stands for ones.
    ///
    /// # Safety
    /// Each array that is not null has a 64-bit entry for each of `rank` dimensions.
    pub(crate) unsafe fn read(rank: usize, lengths: usize, strides: Option<usize>) -> Self {
        // SAFETY: as the caller promises.
        let along = |array, dimension| unsafe { element::<i64>(array, dimension) }.unwrap_or(1);
        let points =
            (0..rank).map(|dimension| along(lengths, dimension).max(0) as u64).fold(1, u64::saturating_mul);
        let mut subarray = Self::of_points(points);
        for (at, dimension) in (rank.saturating_sub(SHAPE_RANK)..rank).enumerate() {
            subarray.shape[at] = along(lengths, dimension);
            subarray.shape[SHAPE_RANK + at] = strides.map_or(0, |strides| along(strides, dimension));
        }
        subarray
    }
}

/// # Safety
/// `array` must be null, or hold more than `index` values of that type.
pub(crate) unsafe fn element<T>(array: usize, index: usize) -> Option<T> {
    // SAFETY: the caller's promise.
    (array != 0).then(|| unsafe { (array as *const T).add(index).read_unaligned() })
}

//! The bits of [`Counter::OPEN_FLAGS`](crate::Counter::OPEN_FLAGS). Those of `open` itself differ between architectures.

pub const APPEND: i64 = 1;
pub const TRUNCATE: i64 = 2;
pub const EXCLUSIVE: i64 = 4;
/// Set by `O_SYNC` too.
pub const DATA_SYNC: i64 = 8;
pub const SYNC: i64 = 16;
pub const DIRECT: i64 = 32;

/// States and briefs keep the flags in one number with the mode, above so many bits.
pub const SHIFT: u32 = 12;

/// The mode and the flags in such a number.
pub fn split(mode_and_flags: i64) -> (i64, i64) {
    (mode_and_flags & ((1 << SHIFT) - 1), mode_and_flags >> SHIFT)
}

//! A region of a log: any number of compressed streams, back to back.

mod inflate;
mod reader;
mod writer;

pub(crate) use inflate::{Budget, FREE_LEN, MAX_RATIO};
pub(crate) use reader::Region;
pub(crate) use writer::RegionWriter;

/// Where a region is stored in the file.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub(crate) offset: u64,
    pub(crate) len: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Compression {
    Zlib = 0,
    Bzip2 = 1,
    None = 2,
}

impl Compression {
    pub(crate) fn from_number(number: u8) -> Option<Self> {
        [Self::Zlib, Self::Bzip2, Self::None].get(usize::from(number)).copied()
    }

    pub(crate) fn name(self) -> &'static str {
        ["ZLIB", "BZIP2", "NONE"][self as usize]
    }
}

/// That of the machine which wrote the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    /// An unsigned integer of up to eight bytes.
    pub(crate) fn number(self, bytes: &[u8]) -> u64 {
        let shift_in = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        match self {
            Self::Little => bytes.iter().rev().fold(0, shift_in),
            Self::Big => bytes.iter().fold(0, shift_in),
        }
    }

    pub(crate) fn word(self, bytes: [u8; 8]) -> i64 {
        match self {
            Self::Little => i64::from_le_bytes(bytes),
            Self::Big => i64::from_be_bytes(bytes),
        }
    }
}

/// The `f64` that a word holds.
pub(crate) fn float(word: i64) -> f64 {
    f64::from_bits(word as u64)
}

pub(crate) fn float_word(float: f64) -> i64 {
    float.to_bits() as i64
}

/// The text in a field that is padded with NULs.
pub(crate) fn until_nul(field: &[u8]) -> &[u8] {
    field.split(|&byte| byte == 0).next().unwrap_or(field)
}

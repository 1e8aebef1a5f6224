//! The payload of a section of records. Each is stored as what it changes of the previous one.
//!
//! Times are stored apart from the rest. They are noise, which deflate would take long over and hardly shrink.

mod brief;
mod decode;
mod encode;

use iotrace_counters::Counter;

pub(crate) use decode::RecordDecoder;
pub(crate) use encode::RecordEncoder;

/// The longest name of a record.
const MAX_NAME_LEN: usize = 64 << 10;

/// Opens a payload of version 2. One of version 1 starts with a layer.
const MARK: u8 = 0xff;

// A record's flags.
const KIND: u8 = 0x03;
const OWN_ID: u8 = 0x04;
const MEMBER: u8 = 0x08;
const SAME_KEYS: u8 = 0x10;
const BRIEF: u8 = 0x20;

// The lowest bits of a key.
const MOMENT: u8 = 0x1;
const DURATION: u8 = 0x2;
const KEY_BITS: u32 = 2;

/// What encoder and decoder alike remember of the previous record.
#[derive(Clone, Debug, Default)]
struct Previous {
    name: Vec<u8>,
    moment: i64,
    /// Of the last record that was not a brief.
    counters: Vec<StoredCounter>,
    brief_numbers: [i64; 8],
}

/// One counter of a record. Its value outlasts a change of the key.
#[derive(Clone, Copy, Debug)]
struct StoredCounter {
    counter: Counter,
    /// [`MOMENT`], [`DURATION`] or 0.
    time: u8,
    value: i64,
}

impl StoredCounter {
    const EMPTY: Self = Self { counter: Counter(0), time: 0, value: 0 };
}

/// Their positions, lowest first.
#[inline(always)]
fn set_bits(bitmap: u8) -> impl Iterator<Item = usize> {
    let without_lowest = |&bits: &u8| Some(bits & bits.wrapping_sub(1));
    let rests = std::iter::successors(Some(bitmap), without_lowest).take_while(|&bits| bits != 0);
    rests.map(|bits| bits.trailing_zeros() as usize)
}

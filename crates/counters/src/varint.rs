//! Variable-length integers (LEB128), shared by the live trace and the log.

/// The most bytes that one integer takes.
pub const MAX_LEN: usize = 10;

#[inline]
pub fn put(mut value: u64, out: &mut impl FnMut(u8)) {
    while value >= 0x80 {
        out(value as u8 | 0x80);
        value >>= 7;
    }
    out(value as u8);
}

/// Takes one integer off the front of `input`.
#[inline(always)]
pub fn take(input: &mut &[u8]) -> Option<u64> {
    if let [byte @ ..0x80, rest @ ..] = *input {
        *input = rest;
        return Some(u64::from(*byte));
    }
    let mut value = 0;
    for (at, &byte) in input.iter().enumerate().take(MAX_LEN) {
        value |= u64::from(byte & 0x7f) << (7 * at);
        if byte < 0x80 {
            *input = &input[at + 1..];
            return Some(value);
        }
    }
    None
}

/// Two bytes even where one would do, which needs no branch. `None` if they don't hold it.
#[inline(always)]
pub(crate) fn in_two_bytes(value: u64) -> Option<[u8; 2]> {
    (value < 1 << 14).then_some([value as u8 | 0x80, (value >> 7) as u8])
}

/// Keeps small negative values short.
#[inline(always)]
pub(crate) fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

#[inline]
pub fn put_signed(value: i64, out: &mut impl FnMut(u8)) {
    put(zigzag(value), out);
}

#[inline]
pub fn take_signed(input: &mut &[u8]) -> Option<i64> {
    take(input).map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
}

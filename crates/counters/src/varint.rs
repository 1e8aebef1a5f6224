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
    // Most times take two or three bytes, and which can't be predicted.
    if let Some(&word) = input.first_chunk()
        && let word = u32::from_le_bytes(word)
        && word & 0x80_8000 != 0x80_8000
    {
        let has_third = word >> 15 & 1;
        *input = &input[2 + has_third as usize..];
        let third = (word >> 2 & 0x1f_c000) * has_third;
        return Some((word & 0x7f | word >> 1 & 0x3f80 | third).into());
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

/// Keeps small negative values short.
#[inline(always)]
pub(crate) fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

#[inline]
pub fn put_signed(value: i64, out: &mut impl FnMut(u8)) {
    put(zigzag(value), out);
}

/// As [`put_signed`], and for most values without a loop.
#[inline(always)]
pub fn append_signed(value: i64, out: &mut Vec<u8>) {
    let small = zigzag(value);
    if small >= 1 << 21 {
        return put(small, &mut |byte| out.push(byte));
    }
    let (has_second, has_third) = (u64::from(small >= 1 << 7), u64::from(small >= 1 << 14));
    let groups = small & 0x7f | small << 1 & 0x7f00 | small << 2 & 0x7f_0000;
    let len = out.len() + 1 + (has_second + has_third) as usize;
    out.extend_from_slice(&(groups | has_second << 7 | has_third << 15).to_le_bytes());
    out.truncate(len);
}

#[inline]
pub fn take_signed(input: &mut &[u8]) -> Option<i64> {
    take(input).map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_ways_to_write_and_read_agree_at_every_length() {
        for value in (0..63).map(|bits| 1_i64 << bits).flat_map(|edge| [edge - 1, edge, -edge, -edge - 1]) {
            let (mut appended, mut put) = (vec![7], vec![7]);
            append_signed(value, &mut appended);
            put_signed(value, &mut |byte| put.push(byte));
            assert_eq!(appended, put);
            for after in [&[][..], &[0; 3], &[0xff; 3]] {
                let mut input = &[&put[1..], after].concat()[..];
                assert_eq!((take_signed(&mut input), input), (Some(value), after));
            }
        }
    }
}

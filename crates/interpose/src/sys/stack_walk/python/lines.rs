//! CPython's three kinds of line table. Each function gives the line of the instruction at byte `offset`, counted from
//! the code's first line.

/// Up to 3.9: pairs of how far the offset and the line move on.
pub(super) fn by_steps(table: &[u8], offset: i64) -> i64 {
    let mut reached = 0;
    let passed = table.as_chunks().0.iter().take_while(|&&[bytes, _]| {
        reached += i64::from(bytes);
        reached <= offset
    });
    passed.map(|&[_, lines]| i64::from(lines as i8)).sum()
}

/// 3.10: pairs of a range's length and how far its line is from the last.
pub(super) fn by_ranges(table: &[u8], offset: i64) -> Option<i64> {
    const NO_LINE: i8 = -128;
    let (mut end, mut line) = (0, 0);
    table.as_chunks().0.iter().find_map(|&[bytes, lines]| {
        end += i64::from(bytes);
        line += if lines as i8 == NO_LINE { 0 } else { i64::from(lines as i8) };
        (offset < end).then_some(line)
    })
}

/// From 3.11: entries whose first byte alone has its top bit set, and holds their form and length.
pub(super) fn by_locations(table: &[u8], offset: i64) -> Option<i64> {
    let (mut end, mut line) = (0, 0);
    table.chunk_by(|_, next| next & 0x80 == 0).find_map(|entry| {
        let (first, rest) = entry.split_first()?;
        end += 2 * (i64::from(first & 7) + 1);
        line += match first >> 3 & 15 {
            form @ 10..=12 => i64::from(form - 10),
            13 | 14 => signed_number(rest),
            _ => 0,
        };
        (0..end).contains(&offset).then_some(line)
    })
}

/// Six bits to a byte, the lowest first, with the sign in the very lowest.
fn signed_number(bytes: &[u8]) -> i64 {
    let len = bytes.iter().position(|byte| byte & 0x40 == 0).map_or(0, |last| last + 1);
    let number =
        bytes[..len.min(6)].iter().rev().fold(0, |number, byte| number << 6 | i64::from(byte & 0x3f));
    if number & 1 == 0 { number >> 1 } else { -(number >> 1) }
}

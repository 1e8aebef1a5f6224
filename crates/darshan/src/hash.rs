//! Darshan's record ids: Bob Jenkins' 64-bit `lookup8` hash of the name, with seed 0.

const BLOCK_LEN: usize = 24;
const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c13;

pub(crate) fn id_of(name: &[u8]) -> u64 {
    let (blocks, rest) = name.as_chunks::<BLOCK_LEN>();
    let state = blocks.iter().fold([0, 0, GOLDEN_RATIO], |state, block| mix(state, words(block)));
    let mut last = [0; BLOCK_LEN];
    last[..rest.len()].copy_from_slice(rest);
    let [a, b, c] = words(&last);
    mix(state, [a, b, (c << 8).wrapping_add(name.len() as u64)])[2]
}

fn words(block: &[u8; BLOCK_LEN]) -> [u64; 3] {
    std::array::from_fn(|index| u64::from_le_bytes(block.as_chunks().0[index]))
}

fn mix(state: [u64; 3], words: [u64; 3]) -> [u64; 3] {
    let [mut a, mut b, mut c] = std::array::from_fn(|index| state[index].wrapping_add(words[index]));
    for (p, q, r) in [(43, 9, 8), (38, 23, 5), (35, 49, 11), (12, 18, 22)] {
        a = a.wrapping_sub(b).wrapping_sub(c) ^ (c >> p);
        b = b.wrapping_sub(c).wrapping_sub(a) ^ (a << q);
        c = c.wrapping_sub(a).wrapping_sub(b) ^ (b >> r);
    }
    [a, b, c]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_those_in_darshans_logs() {
        assert_eq!(id_of(b"<STDOUT>"), 15920181672442173319);
        assert_eq!(id_of(b"heatmap:POSIX"), 16592106915301738621);
        assert_eq!(id_of(b"/scratch/project/run-0001/output.dat"), 2552518076503493672);
    }
}

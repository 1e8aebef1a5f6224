//! The edges of the histograms.

const KIB: i64 = 1 << 10;
const MIB: i64 = 1 << 20;

/// Inclusive upper edges of the size bins, in bytes. One more bin holds the rest.
pub const SIZE_EDGES: [i64; 9] = [100, KIB, 10 * KIB, 100 * KIB, MIB, 4 * MIB, 10 * MIB, 100 * MIB, 1 << 30];

/// Exclusive upper edges of the latency bins, in nanoseconds. One more bin holds the rest.
pub const LATENCY_EDGES: [i64; 8] =
    [1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000, 1_000_000_000, 10_000_000_000];

pub(super) const SIZE_LABELS: &str =
    "{0_100,100_1K,1K_10K,10K_100K,100K_1M,1M_4M,4M_10M,10M_100M,100M_1G,1G_PLUS}";
pub(super) const LATENCY_LABELS: &str =
    "{0_1US,1US_10US,10US_100US,100US_1MS,1MS_10MS,10MS_100MS,100MS_1S,1S_10S,10S_PLUS}";

#[inline]
pub fn size_bin(bytes: i64) -> usize {
    /// The lowest bin of the sizes with so many leading zeroes. At most one edge lies among those sizes.
    static LOWEST: [u8; 65] = {
        let (mut lowest, mut zeroes) = ([0; 65], 1);
        while zeroes < 64 {
            while (lowest[zeroes] as usize) < SIZE_EDGES.len()
                && SIZE_EDGES[lowest[zeroes] as usize] < 1 << (63 - zeroes)
            {
                lowest[zeroes] += 1;
            }
            zeroes += 1;
        }
        lowest
    };
    // A table, not a search: random sizes would make a search's branches miss.
    let lowest = usize::from(LOWEST[bytes.leading_zeros() as usize]).min(SIZE_EDGES.len() - 1);
    lowest + usize::from(bytes > SIZE_EDGES[lowest])
}

#[inline]
pub fn latency_bin(nanos: i64) -> usize {
    LATENCY_EDGES.iter().position(|&edge| nanos < edge).unwrap_or(LATENCY_EDGES.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_fall_in_the_first_bin_whose_edge_they_do_not_pass() {
        let near = |size: i64| [size - 1, size, size + 1];
        for size in SIZE_EDGES.into_iter().chain((0..63).map(|bits| 1 << bits)).flat_map(near).chain([-1]) {
            assert_eq!(size_bin(size), SIZE_EDGES.iter().filter(|&&edge| size > edge).count(), "{size}");
        }
    }
}

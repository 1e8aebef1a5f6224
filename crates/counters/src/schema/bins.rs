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
    // Counting, not searching: random sizes would make a search's branches miss.
    SIZE_EDGES.iter().map(|&edge| usize::from(bytes > edge)).sum()
}

#[inline]
pub fn latency_bin(nanos: i64) -> usize {
    LATENCY_EDGES.iter().position(|&edge| nanos < edge).unwrap_or(LATENCY_EDGES.len())
}

//! Finds the members of a series that took far more time, or moved far more bytes, than the others.

use std::collections::HashSet;

use crate::summary::rows::{OUTSTANDING_RATIO, OUTSTANDING_SHARE, SMALLEST_FAMILY, Weight};

/// Of one series, by each of the two measures.
const MOST: usize = 10;
/// With less, a member has to be a notable share of a whole series to stand out.
const NOTABLE_NANOS: f32 = 10e6;
const NOTABLE_BYTES: f32 = (1 << 20) as f32;

type Amount = fn(&Weight) -> f32;

/// Their ids. They include all that stand out in a summary.
pub(super) fn among(weights: &[Weight]) -> HashSet<u64> {
    let mut ids = HashSet::new();
    let measures: [(Amount, f32); 2] =
        [(|weight| weight.nanos, NOTABLE_NANOS), (|weight| weight.bytes, NOTABLE_BYTES)];
    let mut sorted = Vec::from_iter(weights);
    for (measure, notable) in measures {
        sorted.sort_unstable_by(|a, b| a.family.cmp(&b.family).then(measure(b).total_cmp(&measure(a))));
        for series in sorted.chunk_by(|a, b| a.family == b.family) {
            let amounts = Vec::from_iter(series.iter().map(|weight| measure(weight)));
            ids.extend(series[..how_many(&amounts, notable)].iter().map(|weight| weight.id));
        }
    }
    ids
}

/// `amounts` has the greatest first. Each is compared with the lesser ones only, so two giants don't hide each other.
fn how_many(amounts: &[f32], notable: f32) -> usize {
    let sum = |amounts: &[f32]| amounts.iter().copied().map(f64::from).sum::<f64>() as f32;
    let is_family = amounts.len() as f32 >= SMALLEST_FAMILY;
    let least = if is_family { notable.min(OUTSTANDING_SHARE * sum(amounts)) } else { notable };
    let stands_out = |&count: &usize| {
        let (own, lesser) = (amounts[count - 1], &amounts[count..]);
        let rest = sum(lesser);
        own >= least
            && own > OUTSTANDING_RATIO * rest / lesser.len() as f32
            && (own >= OUTSTANDING_SHARE * (own + rest) || own >= OUTSTANDING_RATIO * lesser[0])
    };
    (1..amounts.len().min(MOST + 1)).rev().find(stands_out).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn giants_stand_out_however_many_the_others_are_and_equals_do_not() {
        let series = |first: &[f32], others| [first, &vec![2.0; others]].concat();
        assert_eq!(how_many(&series(&[180.0, 5.0], 30_000), 10.0), 1);
        assert_eq!(how_many(&series(&[9e6, 8e6, 900.0], 20), 10.0), 3);
        assert_eq!(how_many(&series(&[30.0, 25.0, 19.0], 3000), 10.0), 0);
        assert_eq!(how_many(&series(&[], 5), 1.0), 0);
        assert_eq!(how_many(&[9.0, 0.1], 10.0), 0);
    }
}

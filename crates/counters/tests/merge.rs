//! The merge is associative and order-free, and compares ranks as a direct calculation does.

use iotrace_counters::{Counter, Definition, Layer, Merge, NOT_MEASURED, Rank, Record, Unit};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// One rank's record, with any counters, and at most four distinct access sizes among all ranks.
fn record(rank: u32) -> impl Strategy<Value = Record> {
    let plain =
        Definition::ALL.iter().filter(|definition| !matches!(definition.merge, Merge::Top | Merge::Ranks));
    let counters: Vec<_> = plain.flat_map(|definition| definition.members.iter()).take(80).collect();
    let values = prop::collection::vec((prop::sample::select(counters), 0..1_000_000_i64), 0..120);
    (values, prop::array::uniform4(0..50_i64), any::<bool>()).prop_map(
        move |(values, counts, lacks_seeks)| {
            let mut record = Record::new(Layer::POSIX, Rank::One(rank), "/data");
            values.into_iter().for_each(|(counter, value)| record.set(counter, value));
            record.set(Counter::SEEKS, if lacks_seeks { NOT_MEASURED } else { 1 });
            (1..).zip(counts).for_each(|(size, count)| record.merge(&accesses(size, count)));
            record.into_shared()
        },
    )
}

fn accesses(size: i64, count: i64) -> Record {
    let mut record = Record::new(Layer::POSIX, Rank::One(0), "/data");
    record.set(Counter::ACCESS_SIZE.at(0), size);
    record.set(Counter::ACCESS_COUNT.at(0), count);
    record
}

fn merged(left: &Record, right: &Record) -> Record {
    let mut sum = left.clone();
    sum.merge(right);
    sum
}

fn assert_close(left: f64, right: f64) {
    assert!((left - right).abs() <= 1e-9 * left.abs().max(right.abs()) + 1e-18, "{left} and {right}");
}

fn assert_same(mut left: Record, mut right: Record) {
    for variance in [Counter::F_VARIANCE_RANK_TIME, Counter::F_VARIANCE_RANK_BYTES] {
        assert_close(left.float(variance), right.float(variance));
    }
    left.retain(|counter| counter.unit() != Some(Unit::Float));
    right.retain(|counter| counter.unit() != Some(Unit::Float));
    assert_eq!(left, right);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn merging_is_order_free(a in record(0), b in record(1)) {
        assert_same(merged(&a, &b), merged(&b, &a));
    }

    #[test]
    fn merging_is_associative(a in record(0), b in record(1), c in record(2)) {
        assert_same(merged(&merged(&a, &b), &c), merged(&a, &merged(&b, &c)));
    }

    #[test]
    fn sizes_are_listed_as_by_direct_calculation(parts in prop::collection::vec((0..5_i64, 0..9_i64), 0..20)) {
        let all = parts.iter().fold(accesses(0, 0), |sum, &(size, count)| merged(&sum, &accesses(size, count)));
        let count_of = |size| parts.iter().filter(|part| part.0 == size).map(|part| part.1).sum::<i64>();
        let mut expected: Vec<_> = (1..5).map(|size| (count_of(size), size)).filter(|entry| entry.0 > 0).collect();
        expected.sort_by(|left, right| right.cmp(left));
        assert_eq!(all.accesses().map(|entry| (entry.count, entry.value)).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn ranks_are_compared_as_by_direct_calculation(a in record(0), b in record(1), c in record(2)) {
        let all = merged(&merged(&a, &b), &c);
        let ranks = [a, b, c];
        let times = ranks.each_ref().map(Record::io_time);
        let slowest = times.iter().position(|time| Some(time) == times.iter().max()).unwrap();
        let fastest = times.iter().position(|time| Some(time) == times.iter().min()).unwrap();
        assert_eq!(all.get(Counter::RANKS), 3);
        assert_eq!(all.get(Counter::SLOWEST_RANK), slowest as i64);
        assert_eq!(all.get(Counter::SLOWEST_RANK_BYTES), ranks[slowest].bytes());
        assert_eq!(all.get(Counter::FASTEST_RANK), fastest as i64);
        let mean = all.bytes() as f64 / 3.0;
        let variance = ranks.iter().map(|rank| (rank.bytes() as f64 - mean).powi(2)).sum::<f64>() / 3.0;
        assert_close(all.float(Counter::F_VARIANCE_RANK_BYTES), variance);
    }
}

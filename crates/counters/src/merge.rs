//! The one merge, which threads, ranks, processes and logs all share.
//!
//! It is associative and order-free, with two exceptions: variances differ by rounding, and a list of the four
//! most frequent values is approximate once more than four distinct values have met.

use std::cmp::Reverse;

use crate::{Counter, Direction, Merge, NANOS_PER_SECOND, NOT_MEASURED, Rank, Record, Tallied};

const FASTEST: [Counter; 3] =
    [Counter::F_FASTEST_RANK_TIME, Counter::FASTEST_RANK, Counter::FASTEST_RANK_BYTES];
const SLOWEST: [Counter; 3] =
    [Counter::F_SLOWEST_RANK_TIME, Counter::SLOWEST_RANK, Counter::SLOWEST_RANK_BYTES];

impl Record {
    /// Adds the counters of `other`. The name, id and rank stay as they are.
    ///
    /// Ranks are compared only if both records are [shared](Self::into_shared); otherwise the comparison is
    /// dropped, since it would describe only a part.
    pub fn merge(&mut self, other: &Record) {
        // This comes first because it needs each side's own totals.
        self.merge_ranks(other);
        for direction in Direction::BOTH {
            let call = [direction.max_time(), direction.max_time_size()];
            if call.map(|counter| other.get(counter)) > call.map(|counter| self.get(counter)) {
                self.copy(other, &call);
            }
        }
        self.merge_accesses(other);
        if other.get(Counter::STRIDE_COUNT.at(0)) > 0 {
            self.set_strides(&mut self.strides().chain(other.strides()).collect());
        }
        self.combine(other.values(), merged);
    }

    /// Merges one value into a counter that stands on its own.
    #[inline]
    pub fn absorb(&mut self, counter: Counter, theirs: i64) {
        self.set(counter, merged(counter, self.measured(counter).unwrap_or(NOT_MEASURED), theirs));
    }

    /// Makes one rank's record the start of a reduction over ranks.
    pub fn into_shared(mut self) -> Self {
        let Rank::One(rank) = std::mem::replace(&mut self.rank, Rank::All) else { return self };
        // A rank holds many of these, and growing as usual would double each.
        self.reserve(FASTEST.len() + SLOWEST.len() + 5);
        self.set(Counter::RANKS, 1);
        if self.compares_ranks() {
            let [time, bytes] = self.time_and_bytes();
            self.set(Counter::ACTIVE_RANKS, (bytes > 0).into());
            self.set(Counter::MAX_RANK_BYTES, bytes);
            for extreme in [FASTEST, SLOWEST] {
                extreme
                    .into_iter()
                    .zip([time, rank.into(), bytes])
                    .for_each(|(to, value)| self.set(to, value));
            }
        }
        self
    }

    /// Drops the comparison of ranks, as a total over several files should.
    pub fn forget_ranks(&mut self) {
        self.retain(|counter| counter.definition().is_none_or(|definition| definition.merge != Merge::Ranks));
    }

    /// [`io_time`](Self::io_time) and [`bytes`](Self::bytes), in one walk.
    fn time_and_bytes(&self) -> [i64; 2] {
        let [meta_time, read, read_time, written, write_time] = self.get_all([
            Counter::F_META_TIME,
            Counter::BYTES_READ,
            Counter::F_READ_TIME,
            Counter::BYTES_WRITTEN,
            Counter::F_WRITE_TIME,
        ]);
        [read_time.saturating_add(write_time).saturating_add(meta_time), read.saturating_add(written)]
    }

    fn compares_ranks(&self) -> bool {
        self.layer.has(Counter::SLOWEST_RANK)
    }

    fn merge_accesses(&mut self, other: &Record) {
        let mut theirs = other.accesses();
        let Some(first) = theirs.next() else { return };
        let second = theirs.next();
        // The files of a series tend to have one size of access, whose place in the list then stays the first.
        let is_the_same = |ours: Tallied| (ours.value, ours.shape) == (first.value, first.shape);
        let has_first =
            self.get(Counter::ACCESS_SIZE.at(0)) != 0 && self.get(Counter::ACCESS_COUNT.at(0)) > 0;
        if second.is_none() && has_first && self.accesses().next().is_some_and(is_the_same) {
            return self.add(Counter::ACCESS_COUNT.at(0), first.count);
        }
        self.set_accesses(&mut self.accesses().chain([first]).chain(second).chain(theirs).collect());
    }

    fn merge_ranks(&mut self, other: &Record) {
        let (ours, theirs) = (self.get(Counter::RANKS), other.get(Counter::RANKS));
        if ours <= 0 || theirs <= 0 {
            if ours != 0 {
                self.forget_ranks();
            }
            return;
        }
        self.add(Counter::RANKS, theirs);
        if !self.compares_ranks() {
            return;
        }
        let [[our_time, our_bytes], [their_time, their_bytes]] =
            [self.time_and_bytes(), other.time_and_bytes()];
        let seconds = |nanos: i64| nanos as f64 / NANOS_PER_SECOND as f64;
        let totals = [
            (Counter::F_VARIANCE_RANK_TIME, seconds(our_time), seconds(their_time)),
            (Counter::F_VARIANCE_RANK_BYTES, our_bytes as f64, their_bytes as f64),
        ];
        let (n, m) = (ours as f64, theirs as f64);
        for (variance, our_total, their_total) in totals {
            let between = (our_total / n - their_total / m).powi(2) * n * m / (n + m);
            let within = n * self.float(variance) + m * other.float(variance);
            self.set_float(variance, (within + between) / (n + m));
        }
        self.add(Counter::ACTIVE_RANKS, other.get(Counter::ACTIVE_RANKS));
        let most = Counter::MAX_RANK_BYTES;
        self.set(most, self.get(most).max(other.get(most)));
        // On equal times the lower rank wins.
        if FASTEST.map(|counter| other.get(counter)) < FASTEST.map(|counter| self.get(counter)) {
            self.copy(other, &FASTEST);
        }
        let slowness = |record: &Record| (record.get(SLOWEST[0]), Reverse(record.get(SLOWEST[1])));
        if slowness(other) > slowness(self) {
            self.copy(other, &SLOWEST);
        }
    }

    fn copy(&mut self, from: &Record, counters: &[Counter]) {
        counters.iter().for_each(|&counter| self.set(counter, from.get(counter)));
    }
}

/// A sum with an unmeasured part is unmeasured; under the other rules any measured value will do.
#[inline]
fn merged(counter: Counter, ours: i64, theirs: i64) -> i64 {
    let Some(rule) = counter.definition().map(|definition| definition.merge) else { return ours };
    match (rule, ours, theirs) {
        (Merge::Slowest | Merge::Top | Merge::Ranks, ..) | (.., 0) => ours,
        (Merge::Sum, NOT_MEASURED, _) | (Merge::Sum, _, NOT_MEASURED) | (_, 0, NOT_MEASURED) => NOT_MEASURED,
        (.., NOT_MEASURED) => ours,
        (_, NOT_MEASURED, _) => theirs,
        _ => rule.apply(ours, theirs),
    }
}

impl Merge {
    /// Combines two values under a rule that needs no other counter.
    #[inline]
    pub fn apply(self, ours: i64, theirs: i64) -> i64 {
        match self {
            Self::Sum => ours.saturating_add(theirs),
            _ if ours == 0 || theirs == 0 => ours | theirs,
            Self::Min => ours.min(theirs),
            Self::Or => ours | theirs,
            Self::Max | Self::Slowest | Self::Top | Self::Ranks => ours.max(theirs),
        }
    }
}

//! All that a rule may look at, and what the log tells of the storage.

use iotrace_counters::{Counter, Direction, NANOS_PER_SECOND};

use super::caller::Caller;
use super::symptom::Symptom;
use super::threshold::Amount::{Bytes, Seconds};
use super::{Threshold, Thresholds};
use crate::mounts::{LARGE_CALL_BYTES, MountStats, Transfers};
use crate::{FileGroupStats, FileGroups, Job};

pub(super) const NOTABLE_TIME: Threshold = Threshold::new(
    "notable-time",
    Seconds(0.05),
    "Calls that took this long together are judged although they are fewer than a rule's least number",
);
pub(super) const CALL_COST: Threshold = Threshold::new(
    "call-cost",
    Bytes(2 << 10),
    "A call costs as much time as moving this much data, unless the log shows it to cost more",
);
pub(super) const STORAGE_RATE: Threshold = Threshold::new(
    "storage-rate",
    Bytes(1 << 30),
    "What a file system moves in a second, where the log has too few large calls to tell",
);
pub(super) const SLOW_RATE: Threshold =
    Threshold::new("slow-rate", Bytes(200 << 20), "Storage that gives less than this in a second is slow");

/// Fewer calls than this make no pattern, however long they took.
const FEWEST_CALLS: f64 = 16.0;
/// So much data in large calls tells a mount's rate.
const TELLING_BYTES: f64 = (4 << 20) as f64;
/// Up to this size, a call's time beyond what its bytes need is the call's own.
const TELLING_CALL_BYTES: f64 = (16 << 10) as f64;
const SECOND: f64 = NANOS_PER_SECOND as f64;

pub(super) struct RuleContext<'a> {
    pub(super) job: &'a Job,
    /// Each step's use of each series.
    pub(super) file_groups: &'a FileGroups<'a>,
    /// The same with all steps together.
    pub(super) whole_job: &'a FileGroups<'a>,
    pub(super) mounts: Vec<MountStats>,
    thresholds: &'a Thresholds,
    /// The size of the largest MPI launch, or 1.
    pub(super) ranks: f64,
    concurrency: f64,
}

impl<'a> RuleContext<'a> {
    pub(super) fn new(
        whole_job: &'a FileGroups,
        file_groups: &'a FileGroups,
        thresholds: &'a Thresholds,
    ) -> Self {
        let job = file_groups.job;
        let (mounts, ranks) =
            (MountStats::of(job, &file_groups.groups), job.main_run().info.ranks.max(1).into());
        Self { job, file_groups, whole_job, mounts, thresholds, ranks, concurrency: job.concurrency() }
    }

    pub(super) fn limit(&self, threshold: Threshold) -> f64 {
        self.thresholds.get(threshold)
    }

    /// Whether `calls` that took `nanos` are worth judging: they are many, or else slow.
    pub(super) fn are_enough(&self, calls: f64, least: Threshold, nanos: f64) -> bool {
        calls >= self.limit(least).max(1.0) || calls >= FEWEST_CALLS && self.is_notable(nanos)
    }

    pub(super) fn is_notable(&self, nanos: f64) -> bool {
        nanos >= self.limit(NOTABLE_TIME)
    }

    pub(super) fn is_slow_rate(&self, bytes: f64, nanos: f64) -> bool {
        self.is_notable(nanos) && bytes * SECOND < self.limit(SLOW_RATE) * nanos
    }

    pub(super) fn measures(&self, group: &FileGroupStats, counter: Counter) -> bool {
        group.measured(self.job, counter).is_some()
    }

    /// The program that used the group's files.
    pub(super) fn caller(&self, group: &FileGroupStats) -> Caller {
        Caller::of(self.file_groups, group)
    }

    pub(super) fn mount(&self, group: &FileGroupStats) -> Option<&MountStats> {
        let mount = group.mount(self.job);
        self.mounts.iter().find(|stats| stats.mount.as_ref() == mount)
    }

    /// The time that one byte takes on ordinary storage.
    pub(super) fn usual_byte_nanos(&self) -> f64 {
        SECOND / self.limit(STORAGE_RATE).max(1.0)
    }

    /// The same where the group's files lie, as large calls there showed it.
    fn byte_nanos(&self, group: &FileGroupStats, direction: Direction) -> f64 {
        let large = self.mount(group).map(|mount| mount.large[direction as usize]);
        let large = large.filter(|large| large.bytes >= TELLING_BYTES && large.nanos > 0.0);
        large.map_or(self.usual_byte_nanos(), |large| large.nanos / large.bytes)
    }

    /// How many bytes could be moved in the time that one more call on the group's files takes.
    pub(super) fn call_cost(&self, group: &FileGroupStats) -> f64 {
        let own = group.layer().is_lowest().then_some(group);
        let beneath = self.file_groups.in_lowest_layers(group).filter(|_| own.is_none());
        let sides = own
            .into_iter()
            .chain(beneath)
            .flat_map(|group| Direction::BOTH.map(|direction| (direction, Transfers::of(group, direction))));
        let measured = sides
            .filter(|side| side.1.calls > 0.0)
            .max_by(|one, other| one.1.nanos.total_cmp(&other.1.nanos));
        let learned = measured.map_or(0.0, |(direction, transfers)| {
            let (size, byte_nanos) = (transfers.mean_size(), self.byte_nanos(group, direction));
            let surplus = transfers.nanos / transfers.calls - size * byte_nanos;
            // A larger call may be slow for lack of bandwidth. Only if opens are slow too is it for its latency.
            let latency = match size {
                ..=TELLING_CALL_BYTES => surplus,
                ..LARGE_CALL_BYTES => {
                    surplus.min(self.mount(group).and_then(|mount| mount.open_nanos).unwrap_or(0.0))
                }
                _ => 0.0,
            };
            latency / byte_nanos
        });
        learned.max(self.limit(CALL_COST))
    }

    /// The run time that `nanos` in `group` took, which were added up over ranks and threads.
    pub(super) fn elapsed(&self, group: &FileGroupStats, nanos: f64) -> f64 {
        nanos / (self.concurrency * (group.ranks() / self.ranks).min(1.0)).max(1.0)
    }

    /// A symptom of `group` that wastes `nanos`, added up over the ranks and threads that worked side by side.
    pub(super) fn symptom(&self, group: &FileGroupStats, nanos: f64, headline: String) -> Symptom {
        Symptom::new(self.elapsed(group, nanos), headline).about(group)
    }
}

//! `slow-storage`: the calls are as they should be, and the file system is slow all the same.

use super::prelude::*;
use crate::mounts::{LARGE_CALL_BYTES, MountStats, Transfers};

const LEAST_BYTES: Threshold =
    Threshold::new("slow-bytes", Bytes(4 << 20), "The least data that tells a rate");

pub(super) const RULE: Rule = Rule {
    code: "slow-storage",
    doc: "Large reads or writes get less than `slow-rate` from a file system, for the whole job. Time that another finding on \
          the same files claims is taken off.",
    at_stake: "The time in those calls, less their time at `storage-rate`.",
    on_darshan: None,
    thresholds: &[LEAST_BYTES],
    explains: &[],
    check: RuleCheck::Each(|context, group| {
        Symptom::worse_direction(|direction| judge(context, group, direction))
    }),
};

fn judge(context: &RuleContext, group: &FileGroupStats, direction: Direction) -> Option<Symptom> {
    let own = Transfers::of(group, direction);
    // A pipe has no offsets.
    let is_large = group.layer().is_lowest()
        && own.calls > 0.0
        && own.mean_size() >= LARGE_CALL_BYTES
        && group.get(direction.max_byte()) > 0.0;
    let stats = is_large.then(|| context.mount(group))??;
    let of_mount = |stats: &MountStats| {
        let large = stats.large[direction as usize];
        (large.bytes >= context.limit(LEAST_BYTES)).then_some((large.bytes, large.nanos / stats.side_by_side))
    };
    let (mount, (moved, nanos)) = (
        stats.mount.as_ref()?,
        of_mount(stats).filter(|&(moved, nanos)| context.is_slow_rate(moved, nanos))?,
    );
    let is_faster = |other: &&MountStats| {
        of_mount(other).is_some_and(|(theirs, time)| theirs / time >= 4.0 * moved / nanos)
    };
    let faster = context.mounts.iter().filter(is_faster).find_map(|other| other.mount.as_ref());
    let advice = format!(
        "The calls are large already. Use a faster file system, such as {}. If {} is usually faster, show this log to your site.",
        faster.map_or("node-local or scratch storage".to_owned(), |faster| faster.point.to_string()),
        mount.point,
    );
    let evidence = format!(
        "{} of {} took {} each, on {}.",
        counted(own.calls, call(direction)),
        bytes(own.mean_size()),
        duration(own.nanos / own.calls),
        mount.fs_type
    );
    let saved = (own.nanos / stats.side_by_side) * (1.0 - moved * context.usual_byte_nanos() / nanos);
    let headline = format!(
        "the storage of {} gives large {}s only {}",
        mount.point,
        call(direction),
        rate(moved, nanos)
    );
    Some(Symptom::new(saved, headline).about(group).evidence(evidence).advice(advice))
}

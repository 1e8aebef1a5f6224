//! `misaligned`: accesses of a block or more that straddle the file system's blocks.

use super::cost::{CallsAndBytes, overhead};
use super::prelude::*;

const LEAST_CALLS: Threshold =
    Threshold::new("misaligned-calls", Number(100.0), "The fewest misaligned calls");
const SHARE: Threshold = Threshold::new("misaligned-share", Share(0.5), "Their share of all calls");

pub(super) const RULE: Rule = Rule {
    code: "misaligned",
    doc: "Calls of a block or more start inside a block (a stripe on Lustre), so the file system reads or locks \
          partial blocks. Where one rank goes straight through a file, the cache joins nearly all of them.",
    at_stake: "The time in reads and writes, times the share that a partial block at each end adds.",
    on_darshan: None,
    thresholds: &[LEAST_CALLS, SHARE],
    explains: &[],
    check: RuleCheck::Each(judge),
};

fn judge(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let (all, block) = (CallsAndBytes::of(group), group.get(Counter::FILE_ALIGNMENT));
    let misaligned = group.get(Counter::FILE_NOT_ALIGNED);
    let are_many = misaligned >= context.limit(LEAST_CALLS).max(context.limit(SHARE) * all.calls);
    if group.layer() != Layer::POSIX || !are_many || block < 2.0 || all.mean_size() < block {
        return None;
    }
    let advice = match context.file_groups.in_layer(group, Layer::H5F) {
        Some(_) => "Align the datasets with H5Pset_alignment, and make chunks a multiple of the block size.",
        None => "Pad headers and records, so that each access starts at a multiple of the block size.",
    };
    let headline =
        format!("{} of the calls start inside a {} block", percent(misaligned / all.calls), bytes(block));
    let evidence =
        format!("{} of {all} start at an offset that is no multiple of {block}.", count(misaligned));
    let streams = !group.is_shared() && group.both(Direction::consecutive) >= all.calls / 2.0;
    let partial_blocks = if streams { misaligned / 8.0 } else { 2.0 * misaligned };
    let nanos = group.data_nanos() * overhead(partial_blocks, block, all.bytes);
    Some(context.symptom(group, nanos, headline).evidence(evidence).advice(advice))
}

//! `striping`: a large file that many ranks share lies on too few of Lustre's storage targets.

use std::collections::HashMap;

use iotrace_counters::{Record, Text};
use iotrace_logfmt::Striping;

use super::cost::CallsAndBytes;
use super::prelude::*;
use crate::FileGroups;
use crate::files::file_id;
use crate::mounts::LARGE_CALL_BYTES;
use crate::units::{command, last_part, path};

const STRIPE_BYTES: Threshold =
    Threshold::new("stripe-bytes", Bytes(64 << 20), "So much data is worth a stripe of its own");
const MOST_STRIPES: Threshold =
    Threshold::new("most-stripes", Number(32.0), "No more stripes than this are advised");

pub(super) const RULE: Rule = Rule {
    code: "striping",
    doc: "A file on Lustre is shared by several ranks, moves in large calls, and has at most a quarter of the stripes that its \
          ranks and its size could use. MPI-IO then has as few aggregators. Of a progressive layout, the last component in use counts.",
    at_stake: "The time in the file's reads and writes, less their time over the advised stripes.",
    on_darshan: None,
    thresholds: &[STRIPE_BYTES, MOST_STRIPES],
    explains: &["few-aggregators", "misaligned", "imbalance", "straggler", "late-rank", "slow-outliers"],
    check: RuleCheck::Job(judge),
};

fn judge(context: &RuleContext) -> Vec<Symptom> {
    let (job, all) = (context.job, context.file_groups);
    let layouts: HashMap<_, _> = job
        .runs()
        .iter()
        .flat_map(|run| &run.striping)
        .map(|layout| (Record::id_of(&layout.name), layout))
        .collect();
    let large = all.entries.iter().filter(|entry| {
        f64::from(entry.bytes) >= 4.0 * context.limit(STRIPE_BYTES) && layouts.contains_key(&entry.file_id)
    });
    let series: HashMap<_, _> =
        large.map(|entry| (entry.file_id, &all.groups[entry.group as usize])).collect();
    if series.is_empty() {
        return Vec::new();
    }
    // Files of one series may have different layouts, so each is judged by itself.
    let is_wanted = |record: &Record| {
        matches!(record.layer, Layer::POSIX | Layer::MPI_IO) && series.contains_key(&file_id(record))
    };
    let mut files = FileGroups::by_key(job, is_wanted, file_id);
    files.sort_by_key(|file| (file_id(&file.merged), file.layer()));
    let judge = |layers: &[FileGroupStats]| {
        let id = file_id(&layers[0].merged);
        let name = path(&layers[0].merged.name, &job.runs()[0].info.directory);
        Some(judge_file(context, layers, layouts[&id])?.about(series[&id]).named(name))
    };
    files.chunk_by(|one, other| one.merged.name == other.merged.name).filter_map(judge).collect()
}

/// `layers` has the file in POSIX, in MPI-IO, or in both in that order.
fn judge_file(context: &RuleContext, layers: &[FileGroupStats], layout: &Striping) -> Option<Symptom> {
    let (lowest, top) = (CallsAndBytes::of(layers.first()?), layers.last()?);
    let (moved, ranks) = (
        top.both(Direction::bytes),
        if top.layer() == Layer::MPI_IO { top.all_ranks() as f64 } else { top.ranks() },
    );
    let extent = layers[0].get(Counter::MAX_BYTE_READ).max(layers[0].get(Counter::MAX_BYTE_WRITTEN));
    let component =
        layout.components.iter().rfind(|component| component.start as f64 <= extent.max(moved / 2.0))?;
    let stripes = Some(component.targets.len() as f64).filter(|&stripes| stripes > 0.0)?;
    let wanted =
        (moved / context.limit(STRIPE_BYTES).max(1.0)).min(ranks).min(context.limit(MOST_STRIPES)).floor();
    // A log of Darshan's may lack the aggregator's record, and so the size of its calls.
    let is_complete = lowest.bytes >= moved / 2.0;
    if wanted < 4.0 * stripes || is_complete && lowest.mean_size() < LARGE_CALL_BYTES {
        return None;
    }
    let nanos = top.data_nanos() / ranks;
    let evidence = format!(
        "{} moved {} at {}, through {} of {}.{}",
        counted(ranks, "rank"),
        bytes(moved),
        rate(moved, nanos),
        counted(stripes, "stripe"),
        bytes(component.stripe_size as f64),
        if is_complete && layers[0].ranks() < ranks / 2.0 {
            format!(" {} did all the reads and writes.", counted(layers[0].ranks(), "rank"))
        } else {
            String::new()
        },
    );
    let folder = &layout.name[..(layout.name.len() - last_part(&layout.name).len()).saturating_sub(1)];
    let advice = match top.get(Counter::BYTES_WRITTEN) > 0.0 {
        true => format!(
            "Stripe the folder before the file is made: lfs setstripe -c {wanted} {}",
            command(&[Text::from(folder)])
        ),
        false => format!(
            "Spread the file over more targets: lfs migrate -c {wanted} {}",
            command(std::slice::from_ref(&layout.name))
        ),
    };
    let headline =
        format!("{} share a file that has {}", counted(ranks, "rank"), counted(stripes, "Lustre stripe"));
    Some(Symptom::new(nanos * (1.0 - stripes / wanted), headline).evidence(evidence).advice(advice))
}

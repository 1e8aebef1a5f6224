//! `tiny-objects`: a file has so many small datasets, groups or attributes that handling them outweighs their data.

use super::prelude::*;

const LEAST_OBJECTS: Threshold =
    Threshold::new("tiny-objects", Number(1000.0), "The fewest datasets, groups or attributes");
const TINY: Threshold =
    Threshold::new("tiny-dataset", Bytes(32 << 10), "A dataset that moves less than this is tiny");

pub(super) const RULE: Rule = Rule {
    code: "tiny-objects",
    doc: "An HDF5 or netCDF file has very many datasets or variables with little data each, or very many groups and attributes.",
    at_stake: "The library's time on those objects, and on their file.",
    on_darshan: Some("Groups and attributes are not counted."),
    thresholds: &[LEAST_OBJECTS, TINY],
    explains: with_scatter!["compression", "independent-io", "amplification", "metadata-heavy", "late-rank"],
    check: RuleCheck::Each(judge),
};

/// Fewer objects than this in a file are never too many.
const FEW_IN_A_FILE: f64 = 100.0;

fn judge(context: &RuleContext, file: &FileGroupStats) -> Option<Symptom> {
    let layer = file.layer();
    if !layer.is_of_format_library() || layer.has_members() {
        return None;
    }
    let is_tiny =
        |other: &&FileGroupStats| other.both(Direction::bytes) < context.limit(TINY) * other.files as f64;
    let tiny = context.file_groups.members(file).filter(is_tiny);
    let (datasets, moved): (f64, f64) = (
        tiny.clone().map(|set| set.files as f64).sum(),
        tiny.clone().map(|set| set.both(Direction::bytes)).sum(),
    );
    // Each is opened or made, and closed.
    let others = file.get(Counter::OBJECT_CALLS)
        / 2.0
        / (file.sum([Counter::OPENS, Counter::CREATES]) / file.files as f64).max(1.0);
    let nanos = tiny.map(|set| set.totals().nanos() as f64).sum::<f64>() + file.totals().meta_nanos as f64;
    if datasets + others < FEW_IN_A_FILE * file.files as f64
        || !context.are_enough(datasets + others, LEAST_OBJECTS, nanos)
    {
        return None;
    }
    let (headline, advice) = match datasets >= others / 4.0 {
        true => (
            format!("{} of {} on average", counted(datasets, "dataset"), bytes(moved / datasets)),
            "Keep the items in one dataset, along a further dimension. If their lengths differ, add a dataset of offsets.",
        ),
        false => (
            format!("{} groups and attributes", count(others)),
            "Keep the values in one dataset, as a table with a row for each item, in place of groups and attributes.",
        ),
    };
    let evidence = format!(
        "{} and {} groups and attributes hold {}. {} spent {} on them.",
        counted(datasets, "small dataset"),
        count(others),
        bytes(moved + file.get(Counter::ATTRIBUTE_BYTES)),
        layer.library(),
        duration(nanos)
    );
    Some(context.symptom(file, nanos, headline).evidence(evidence).advice(advice))
}

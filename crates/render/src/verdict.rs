//! The parts of a verdict: on one line for a summary, and as a table for a diagnosis.

use iotrace_analysis::diagnosis::{Part, Verdict};

use crate::table::Table;
use crate::units::{duration, percent, shorten};

/// A smaller part is not named.
const LEAST_SHARE: f64 = 0.005;
const NAME_WIDTH: usize = 40;

/// Name, time and share of the `most` largest parts, of the other I/O together, and of the rest of the run.
pub(crate) fn rows(verdict: &Verdict, most: usize) -> impl Iterator<Item = (String, i64, f64)> {
    let (waits, rest) = verdict.parts.split_at(verdict.parts.len().saturating_sub(1));
    let named = waits.iter().take(most).take_while(|part| part.share >= LEAST_SHARE).count();
    let (named, others) = waits.split_at(if waits.len() == named + 1 { waits.len() } else { named });
    let name = if named.is_empty() { "I/O" } else { "other I/O" };
    let pooled = (
        name.to_owned(),
        others.iter().map(|part| part.nanos).sum(),
        others.iter().map(|part| part.share).sum(),
    );
    let row = |part: &Part| (shorten(&part.name(), NAME_WIDTH), part.nanos, part.share);
    named.iter().map(row).chain((!others.is_empty()).then_some(pooled)).chain(rest.iter().map(row))
}

/// With all mounts together.
pub(crate) fn line(verdict: &Verdict) -> String {
    let mut parts = Vec::<Part>::new();
    for part in &verdict.parts {
        match parts.iter_mut().find(|known| known.kind == part.kind) {
            Some(known) => known.share += part.share,
            None => parts.push(Part { mount: None, ..part.clone() }),
        }
    }
    let verdict = &Verdict { headline: String::new(), parts };
    Vec::from_iter(
        rows(verdict, 3)
            .filter(|row| row.2 >= LEAST_SHARE / 10.0)
            .map(|(name, _, share)| format!("{} {name}", percent(share))),
    )
    .join(" + ")
}

pub(crate) fn table(verdict: &Verdict) -> Table {
    let mut table = Table::new(["Part of the run", ">Time", ">Share"]);
    rows(verdict, 8).for_each(|(name, nanos, share)| table.row([name, duration(nanos), percent(share)]));
    table
}

//! A job's I/O time by call site, as a table and as folded stacks.

use std::io::{self, Write};

use iotrace_analysis::sites::{SampledStacks, SiteTotals};
use iotrace_analysis::units::path;

use crate::table::Table;
use crate::units::{count, duration, known, percent, shorten};

pub const NO_STACKS: &str = "the log has no stacks for what was selected: its I/O took too little time, or the job ran \
    with IOTRACE_STACKS=0, under Darshan or under an older iotrace";

/// Sites with less of the time are one row.
const LEAST_SHARE: f64 = 0.005;
const NAME_WIDTH: usize = 40;

/// Paths are shown from `directory`.
pub fn table(sites: &[SiteTotals], directory: &[u8]) -> Table {
    let mut table = Table::new(["Site", "Function", ">Time", ">Share", "Mostly", "On"]);
    let (shown, rest) = sites.split_at(sites.partition_point(|totals| totals.site.share >= LEAST_SHARE));
    for SiteTotals { site, nanos, operation, path: name } in shown {
        table.row([
            site.location.place().unwrap_or("unknown".into()),
            known(site.location.function.as_ref().map(|function| shorten(&function.to_string(), NAME_WIDTH))),
            duration(*nanos),
            percent(site.share),
            operation.clone(),
            shorten(&path(name, directory), NAME_WIDTH),
        ]);
    }
    if !rest.is_empty() {
        let nanos = rest.iter().map(|totals| totals.nanos).fold(0, i64::saturating_add);
        let share = rest.iter().map(|totals| totals.site.share).sum();
        table.row([
            format!("{} more", count(rest.len() as i64)),
            String::new(),
            duration(nanos),
            percent(share),
        ]);
    }
    table
}

/// A line for each stack: its frames between semicolons, and its time in microseconds.
pub fn folded(stacks: &SampledStacks, out: &mut dyn Write) -> io::Result<()> {
    stacks.folded().into_iter().try_for_each(|(labels, nanos)| {
        let labels = Vec::from_iter(labels.iter().map(|label| label.replace(';', r"\x3b")));
        writeln!(out, "{} {}", labels.join(";"), nanos.unsigned_abs().div_ceil(1000))
    })
}

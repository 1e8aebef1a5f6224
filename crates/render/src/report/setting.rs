//! Where and with what the job ran, and what its figures leave out.

use std::collections::BTreeSet;

use iotrace_analysis::report::Report;
use iotrace_logfmt::topic;

use crate::html::{Cell, Table};
use crate::summary::{caveats, makeup};
use crate::units::{self, shorten};

/// Of hosts, mounts, libraries and hints, of which a job may have any number.
const MOST_ROWS: usize = 500;
const HOSTS_WIDTH: usize = 400;

pub(super) fn tables(report: &Report) -> impl Iterator<Item = Table> {
    let job = report.job;
    let mounts = job.runs().iter().flat_map(|run| &run.info.mounts);
    let mounts: BTreeSet<_> = mounts.map(|mount| (&mount.point, &mount.fs_type)).collect();
    let tables = [
        Some(facts(report)),
        list(["File", "MPI hint"], job.facts(topic::HINT).iter().map(|hint| [&hint.subject, &hint.value])),
        list(["Mount point", "File system"], mounts.into_iter().map(<[_; 2]>::from)),
        list(["Loaded library"], job.facts(topic::LIBRARY).iter().map(|library| [&library.subject])),
    ];
    tables.into_iter().flatten()
}

fn facts(report: &Report) -> Table {
    let summary = &report.summary;
    let hosts: Vec<_> = summary.hosts.iter().map(ToString::to_string).collect();
    let mut table = Table::new(["Fact", "Value"]);
    let mut add = |label: &str, value: String| {
        if !value.is_empty() {
            table.push([Cell::label(label), Cell::name(value)]);
        }
    };
    add("Job", format!("{}: {}", summary.job_id, makeup(summary)));
    add("Started", units::date_time(summary.start));
    add("Working directory", summary.directory.to_string());
    add("Hosts", shorten(&hosts.join(", "), HOSTS_WIDTH));
    for version in report.job.facts(topic::VERSION) {
        add(&format!("{} version", version.subject), version.value.to_string());
    }
    for (_, label, sentences) in caveats(summary) {
        sentences.into_iter().for_each(|sentence| add(label.trim_end_matches(':'), sentence));
    }
    if summary.filtered {
        add("Filtered", "this page shows only the I/O that the filters selected".to_owned());
    }
    table
}

fn list<const N: usize>(
    headings: [&str; N],
    rows: impl ExactSizeIterator<Item = [impl ToString; N]>,
) -> Option<Table> {
    let (mut table, all) = (Table::new(headings).searchable(), rows.len());
    rows.take(MOST_ROWS).for_each(|row| table.push(row.map(Cell::name)));
    if all > MOST_ROWS {
        table.push(headings.map(|_| Cell::text(format!("and {} more", all - MOST_ROWS))));
    }
    table.filled()
}

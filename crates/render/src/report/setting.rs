//! Where and with what the job ran, and what its figures leave out.

use std::collections::BTreeSet;

use iotrace_analysis::report::Outline;
use iotrace_logfmt::topic;

use crate::html::{Cell, Html, Row, Section, Table};
use crate::summary::{caveats, makeup};
use crate::units::{self, shorten};

/// Of hosts, mounts, libraries and hints, of which a job may have any number.
const MOST_ROWS: usize = 500;
const HOSTS_WIDTH: usize = 400;

pub(super) fn section(outline: &Outline) -> Section {
    let caveats = caveats(&outline.summary).into_iter().flat_map(|(_, label, sentences)| {
        sentences.into_iter().map(move |sentence| Html::paragraph(&format!("{label} {sentence}")))
    });
    let note = if outline.summary.filtered {
        "What the figures leave out is told of whole processes, whatever the filters."
    } else {
        ""
    };
    Section::new("Job").note(note).with_all(caveats.take(MOST_ROWS)).with_all(tables(outline))
}

fn tables(outline: &Outline) -> impl Iterator<Item = Table> {
    let job = outline.job;
    let mounts = job.runs().iter().flat_map(|run| &run.info.mounts);
    let mounts: BTreeSet<_> = mounts.map(|mount| (&mount.point, &mount.fs_type)).collect();
    let mut hints = job.facts(topic::HINT);
    hints.retain(|hint| job.selection().has_path(&hint.subject));
    let tables = [
        Some(facts(outline)),
        list(["File", "MPI hint"], hints.iter().map(|hint| [&hint.subject, &hint.value])),
        list(["Mount point", "File system"], mounts.into_iter().map(<[_; 2]>::from)),
        list(["Loaded library"], job.facts(topic::LIBRARY).iter().map(|library| [&library.subject])),
    ];
    tables.into_iter().flatten()
}

fn facts(outline: &Outline) -> Table {
    let summary = &outline.summary;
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
    for version in outline.job.facts(topic::VERSION) {
        add(&format!("{} version", version.subject), version.value.to_string());
    }
    table
}

fn list<const N: usize>(
    headings: [&str; N],
    rows: impl Iterator<Item = [impl ToString; N]>,
) -> Option<Table> {
    Table::of_first(MOST_ROWS, headings, rows.map(|row| Row::new(row.map(Cell::name)))).filled()
}

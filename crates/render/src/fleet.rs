//! A ranking of jobs, users or programs.

use std::io::{self, Write};

use iotrace_analysis::fleet::{Cost, Grouping, JobRow, Listing, Regression, Worsened};
use iotrace_counters::NANOS_PER_SECOND;
use serde_json::{Map, Value};

use crate::export::job_object;
use crate::table::Table;
use crate::units::{bytes, count, duration, known, local_time, or_dash, shorten};

const COSTS: [&str; 5] = [">Read", ">Written", ">Metadata", ">I/O time", ">Node-h at stake"];
const PROGRAM_WIDTH: usize = 24;

pub fn text(listing: &Listing, by: Option<Grouping>, out: &mut dyn Write) -> io::Result<()> {
    match by {
        Some(by) => write!(out, "{}", groups(listing, by)),
        None => jobs(listing, out),
    }
}

fn jobs(listing: &Listing, out: &mut dyn Write) -> io::Result<()> {
    let headings = ["Job", "User", "Program", "Started", ">Ranks"];
    let mut table = Table::new(headings.into_iter().chain(COSTS).chain(["First finding"]));
    let program = |row: &JobRow| shorten(&known(row.program.as_ref()), PROGRAM_WIDTH);
    for row in &listing.rows {
        let (user, start) = (known(row.origin.user.as_ref()), local_time(row.start, "%Y-%m-%d %H:%M"));
        let job = [row.id.to_string(), user, program(row), start, count(row.ranks.into())];
        table.row(job.into_iter().chain(costs(Cost::of(row))).chain([known(row.first_finding)]));
    }
    write!(out, "{table}")?;
    let worse = listing.rows.iter().filter_map(|row| Some((row, listing.regressions.get(&row.key)?)));
    for (index, (row, regressions)) in worse.enumerate() {
        if index == 0 {
            writeln!(out, "\nWorse than in the program's earlier runs:")?;
        }
        let changes = Vec::from_iter(regressions.iter().map(change));
        writeln!(out, "  {} ({}): {}", row.id, program(row), changes.join("; "))?;
    }
    Ok(())
}

fn groups(listing: &Listing, by: Grouping) -> Table {
    let first = if by == Grouping::User { "User" } else { "Program" };
    let mut table = Table::new([first, ">Jobs"].into_iter().chain(COSTS).chain([">Got worse", "Top job"]));
    for group in &listing.groups {
        let last = [or_dash(group.worse_jobs, count), group.top_job_id.to_string()];
        table.row(
            [group.name.to_string(), count(group.jobs)].into_iter().chain(costs(group.cost)).chain(last),
        );
    }
    table
}

fn costs(cost: Cost) -> [String; COSTS.len()] {
    let at_stake = match cost.node_hours_at_stake {
        0.0 => "-".to_owned(),
        ..0.005 => "<0.01".to_owned(),
        hours @ ..100.0 => format!("{hours:.2}"),
        hours => count(hours.round() as i64),
    };
    let [read, written] = [cost.bytes_read, cost.bytes_written].map(|moved| or_dash(moved, bytes));
    [read, written, or_dash(cost.metadata_calls, count), or_dash(cost.io_nanos, duration), at_stake]
}

fn change(regression: &Regression) -> String {
    let calls = |calls: f64| count(calls as i64);
    let (unit, what): (fn(f64) -> String, _) = match regression.measure {
        Worsened::ElapsedIoSeconds => {
            (|seconds| duration((seconds * NANOS_PER_SECOND as f64) as i64), "in I/O")
        }
        Worsened::ReadsAndWrites => (calls, "reads and writes"),
        Worsened::MetadataCalls => (calls, "metadata calls"),
    };
    format!("{} {what}, up from {}", unit(regression.value), unit(regression.usual))
}

/// A list with one row to a line. Only one row at a time is held as JSON.
pub fn json(listing: &Listing, by: Option<Grouping>, out: &mut dyn Write) -> io::Result<()> {
    let jobs = listing.rows.iter().map(|row| {
        let mut object = job_object(row);
        if let Some(regressions) = listing.regressions.get(&row.key) {
            object.insert("worse".into(), serde_json::to_value(regressions)?);
        }
        serde_json::Result::Ok(object)
    });
    let key = if by == Some(Grouping::User) { "user" } else { "program" };
    let groups = listing.groups.iter().map(|group| {
        let mut object = Map::from_iter([(key.to_owned(), Value::from(group.name.to_string()))]);
        object.extend(serde_json::from_value::<Map<_, _>>(serde_json::to_value(group)?)?);
        Ok(object)
    });
    out.write_all(b"[")?;
    for (index, object) in jobs.chain(groups).enumerate() {
        out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
        serde_json::to_writer(&mut *out, &object?)?;
    }
    out.write_all(b"\n]\n")
}

//! A ranking of jobs, users or programs.

use std::collections::HashMap;
use std::io::{self, Write};

use iotrace_analysis::fleet::{Cost, Grouping, JobRow, Listing, Query, Regression, WorseJob, Worsened};
use iotrace_counters::{NANOS_PER_SECOND, Text};
use serde_json::{Map, Value};

use crate::export::job_object;
use crate::style::{HEADING, paint};
use crate::table::Table;
use crate::units::{bytes, command, count, duration, known, local_time, or_dash, shorten};

const JOB: [&str; 4] = ["Job", "User", "Program", "Started"];
const COSTS: [&str; 5] = [">Read", ">Written", ">Metadata", ">I/O time", ">Node-h at stake"];
const PROGRAM_WIDTH: usize = 24;

pub fn text(listing: &Listing, query: &Query, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "{}", query.by.map_or_else(|| jobs(&listing.rows), |by| groups(listing, by)))?;
    if !listing.worse.is_empty() {
        writeln!(out, "\n{}", paint(HEADING, "Worse than in the program's earlier runs"))?;
        write!(out, "{}", worse(listing.worse.iter().take(query.most_rows)))?;
    }
    Ok(())
}

fn jobs(rows: &[JobRow]) -> Table {
    let mut table = Table::new(JOB.into_iter().chain([">Ranks"]).chain(COSTS).chain(["First finding"]));
    for row in rows {
        let job = job(&row.id, row.origin.user.as_ref(), &known(row.program.as_ref()), row.start);
        let ranks = [count(row.ranks.into())];
        table.row(job.into_iter().chain(ranks).chain(costs(Cost::of(row))).chain([known(row.first_finding)]));
    }
    table
}

fn worse<'a>(jobs: impl Iterator<Item = &'a WorseJob>) -> Table {
    let mut table = Table::new(JOB.into_iter().chain(["Change"]));
    for worse in jobs {
        let changes = Vec::from_iter(worse.regressions.iter().map(change)).join("; ");
        table.row(
            job(&worse.id, worse.user.as_ref(), &command(&worse.program), worse.start)
                .into_iter()
                .chain([changes]),
        );
    }
    table
}

fn job(id: &Text, user: Option<&Text>, program: &str, start: i64) -> [String; JOB.len()] {
    [id.to_string(), known(user), shorten(program, PROGRAM_WIDTH), local_time(start, "%Y-%m-%d %H:%M")]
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
    let worse: HashMap<_, _> = listing.worse.iter().map(|job| (job.key, &job.regressions)).collect();
    let jobs = listing.rows.iter().map(|row| {
        let mut object = job_object(row);
        if let Some(regressions) = worse.get(&row.key) {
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

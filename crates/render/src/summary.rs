//! A job's summary on one screen.

use std::io::{self, Write};

use iotrace_analysis::diagnosis::Verdict;
use iotrace_analysis::layers;
use iotrace_analysis::summary::{Family, Summary, TopFile};

use crate::style::{BAD, FAINT, HEADING, WARNING, paint};
use crate::table::Table;
use crate::units::{self, bytes, count, counted, duration, known, or_dash, percent};

const COMMAND_WIDTH: usize = 100;
const NAME_WIDTH: usize = 44;
/// More sentences of one kind than this would push the rest off the screen.
const MAX_SENTENCES: usize = 3;

pub fn text(summary: &Summary, verdict: &Verdict, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}", paint(HEADING, units::shorten(&units::command(&summary.command), COMMAND_WIDTH)))?;
    writeln!(
        out,
        "Job {}: {}, started {}",
        summary.job_id,
        makeup(summary),
        units::date_time(summary.start)
    )?;
    writeln!(out, "{}", headline(summary))?;
    if let Some(all) = summary.with_shared_files {
        writeln!(
            out,
            "With their part in the files that all ranks shared, these ranks read {} and wrote {} in about {}.",
            bytes(all.bytes_read),
            bytes(all.bytes_written),
            duration(all.io_nanos)
        )?;
    }
    if !summary.layers.is_empty() {
        writeln!(
            out,
            "{}\n{}",
            paint(HEADING, &verdict.headline),
            paint(FAINT, crate::verdict::line(verdict))
        )?;
        crate::phases::text(&summary.phases, out)?;
        write!(out, "\n{}", layers(summary))?;
    }
    write_top_files(summary, "File", &summary.top_files, summary.file_count, out)?;
    write_top_files(summary, "Dataset", &summary.top_datasets, summary.dataset_count, out)?;
    let caveats = caveat_lines(summary);
    if !caveats.is_empty() {
        writeln!(out, "\n{}", caveats.join("\n"))?;
    }
    Ok(())
}

/// `4 ranks and 2 other processes on 2 hosts`.
pub(crate) fn makeup(summary: &Summary) -> String {
    let launches = match summary.launches[..] {
        [] => None,
        [ranks] => Some(counted(ranks.into(), "rank")),
        ref launches => Some(format!("{} MPI launches", count(launches.len() as i64))),
    };
    let noun = if launches.is_some() { "other process" } else { "process" };
    let others = (summary.other_processes > 0).then(|| counted(summary.other_processes as i64, noun));
    let who = launches.into_iter().chain(others).collect::<Vec<_>>().join(" and ");
    match Vec::from_iter(&summary.hosts)[..] {
        [] => who,
        [host] => format!("{who} on {host}"),
        ref hosts => format!("{who} on {}", counted(hosts.len() as i64, "host")),
    }
}

fn headline(summary: &Summary) -> String {
    let ran = duration(summary.wall_nanos);
    match (summary.layers.is_empty(), summary.filtered) {
        (true, true) if summary.launches.is_empty() => format!("Ran {ran}. No record matches the filters."),
        (true, true) => format!(
            "Ran {ran}. No record matches the filters. Files that all ranks shared are those of rank -1."
        ),
        (true, false) => format!("Ran {ran}. It used no tracked file."),
        (false, filtered) => format!(
            "Ran {ran}, about {} ({}) of it in {}I/O. Read {} and wrote {} in {}.",
            duration(summary.io_nanos),
            percent(summary.io_share()),
            if filtered { "the selected " } else { "" },
            bytes(summary.bytes_read),
            bytes(summary.bytes_written),
            counted(summary.data_file_count as i64, "file"),
        ),
    }
}

fn layers(summary: &Summary) -> Table {
    let mut table =
        Table::new(["Layer", ">Names", ">Reads", ">Read", ">Writes", ">Written", ">Other", ">Time", ">Rate"]);
    for layer in summary.layers_top_down() {
        table.row([
            layers::title(layer.layer).to_owned(),
            count(layer.names as i64),
            or_dash(layer.reads, count),
            or_dash(layer.bytes_read, bytes),
            or_dash(layer.writes, count),
            or_dash(layer.bytes_written, bytes),
            or_dash(layer.meta_calls.saturating_add(layer.failed_calls), count),
            or_dash(layer.nanos, duration),
            known(layer.bytes_per_second.map(units::rate)),
        ]);
    }
    table
}

fn write_top_files(
    summary: &Summary,
    kind: &str,
    top_files: &[TopFile],
    all: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    if top_files.is_empty() {
        return Ok(());
    }
    let collective = top_files.iter().any(|top_file| top_file.collective_share.is_some());
    let headings = [kind, ">Reads", ">Read", ">Writes", ">Written", ">Time"];
    let mut table = Table::new(headings.into_iter().chain(collective.then_some(">Collective")));
    for top_file in top_files {
        let cells = [
            match &top_file.family {
                Some(Family { pattern, names }) => {
                    format!("{} ({})", units::shorten(pattern, NAME_WIDTH - 10), counted(*names, "name"))
                }
                None => units::shorten(&units::path(&top_file.name, &summary.directory), NAME_WIDTH),
            },
            or_dash(top_file.reads, count),
            or_dash(top_file.bytes_read, bytes),
            or_dash(top_file.writes, count),
            or_dash(top_file.bytes_written, bytes),
            or_dash(top_file.nanos, duration),
        ];
        table.row(cells.into_iter().chain(collective.then(|| known(top_file.collective_share.map(percent)))));
    }
    write!(out, "\n{table}")?;
    let more = all as i64
        - top_files
            .iter()
            .map(|top_file| top_file.family.as_ref().map_or(1, |family| family.names))
            .sum::<i64>();
    if more > 0 {
        writeln!(out, "{}", paint(FAINT, format!("and {} more", count(more))))?;
    }
    Ok(())
}

/// What the figures leave out, by kind.
pub(crate) fn caveats(summary: &Summary) -> [(anstyle::Style, &'static str, Vec<String>); 5] {
    let mut blind_spots: Vec<_> = summary.blind_spots.iter().map(ToString::to_string).collect();
    if summary.mapped_bytes > 0 {
        let mapped = bytes(summary.mapped_bytes);
        let faults = match summary.major_faults {
            0 => String::new(),
            faults => format!("; {} waited for storage", counted(faults, "page fault")),
        };
        blind_spots
            .insert(0, format!("{mapped} of files were mapped into memory, where I/O can't be seen{faults}"));
    }
    let unseen = summary.unseen.filter(|unseen| unseen.notable).map(|unseen| {
        format!(
            "the kernel counted {} more read and {} more written; `iotrace doctor PROGRAM` may tell why",
            bytes(unseen.bytes_read),
            bytes(unseen.bytes_written)
        )
    });
    let mut degraded: Vec<_> = summary.degraded.iter().map(ToString::to_string).collect();
    if summary.dropped_events > 0 {
        let dropped = counted(summary.dropped_events, "event");
        degraded.push(format!("the per-call trace dropped {dropped}; a larger IOTRACE_MEMORY keeps more"));
    }
    let excluded = summary.notable_excluded().map(|excluded| {
        let (read, written) = (bytes(excluded.bytes_read), bytes(excluded.bytes_written));
        format!("{read} read and {written} written; IOTRACE_INCLUDE tracks such files")
    });

    [
        (BAD, "Incomplete:", summary.incomplete.iter().map(ToString::to_string).collect()),
        (WARNING, "Unseen I/O:", Vec::from_iter(unseen)),
        (WARNING, "Blind spot:", blind_spots),
        (WARNING, "Degraded:", degraded),
        (FAINT, "Excluded:", Vec::from_iter(excluded)),
    ]
}

fn caveat_lines(summary: &Summary) -> Vec<String> {
    let mut lines = Vec::new();
    for (style, label, sentences) in caveats(summary) {
        let label = paint(style, label);
        lines.extend(sentences.iter().take(MAX_SENTENCES).map(|sentence| format!("{label} {sentence}")));
        if sentences.len() > MAX_SENTENCES {
            lines.push(format!("{label} and {} more, which --json lists", sentences.len() - MAX_SENTENCES));
        }
    }
    lines
}

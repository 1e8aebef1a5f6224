//! Where the time went: by part of the run, by layer and kind of call, and by host, rank and thread.

use std::cmp::Reverse;

use iotrace_analysis::WorkerTotals;
use iotrace_analysis::layers;
use iotrace_analysis::report::Report;
use iotrace_analysis::summary::LayerSummary;

use super::{Side, words};
use crate::html::{Bar, Bars, Colour, Figure, Html, Section};
use crate::units::{self, count, duration, percent};

/// Of more hosts, ranks or threads than this, only the busiest are drawn.
const MOST_BARS: usize = 12;
const VERDICT_PARTS: usize = 6;

pub(super) const CALL_KINDS: [(&str, Colour); 4] = [
    ("read", Colour::READ),
    ("write", Colour::WRITE),
    ("sync", Colour::SYNC),
    ("metadata", Colour::METADATA),
];

pub(super) fn verdict(side: Side) -> Option<Figure> {
    let diagnosis = &side.outline.diagnosis;
    let rows = Vec::from_iter(crate::verdict::rows(&diagnosis.verdict, VERDICT_PARTS));
    let bar = |(index, (name, nanos, share)): (usize, &(String, i64, f64))| Bar {
        label: name.clone(),
        parts: if index + 1 < rows.len() { vec![*nanos as f64] } else { vec![0.0, *nanos as f64] },
        tip: format!("{}, {} of the run", duration(*nanos), percent(*share)),
        total: format!("{} ({})", duration(*nanos), percent(*share)),
    };
    let bars = Bars {
        legend: vec![("I/O".to_owned(), Colour::TIME), ("the rest of the run".to_owned(), Colour::MUTED)],
        bars: rows.iter().enumerate().map(bar).collect(),
        full: side.greatest(|outline| [outline.summary.wall_nanos]) as f64,
    };
    diagnosis.has_io.then(|| bars.figure(&format!("{}{}", side.prefix, diagnosis.verdict.headline)))
}

pub(super) fn by_layer(side: Side) -> Option<Figure> {
    let bar = |layer: &LayerSummary| {
        let parts = [layer.read_nanos, layer.write_nanos, layer.sync_nanos, layer.meta_nanos];
        Bar {
            label: layers::title(layer.layer).to_owned(),
            parts: parts.map(|nanos| nanos as f64).into(),
            tip: words::parts(CALL_KINDS.map(|(name, _)| name).into_iter().zip(parts), duration),
            total: duration(layer.nanos),
        }
    };
    let bars = Bars {
        legend: CALL_KINDS.map(|(name, colour)| (name.to_owned(), colour)).into(),
        bars: side.outline.summary.layers_top_down().into_iter().map(bar).collect(),
        full: side.greatest(|outline| outline.summary.layers.iter().map(|layer| layer.nanos).max()) as f64,
    };
    let note = "Added up over ranks and threads. A call that one layer makes to another counts in both, so the bars \
                don't add up. A lower layer's can be the longer one, since several above it and the program may call it.";
    (!bars.bars.is_empty()).then(|| bars.figure(&format!("{}Time by layer", side.prefix)).note(note))
}

pub(super) fn section(report: &Report, side: Side) -> Section {
    let outline = &report.outline;
    let section = Section::new("Time").with_all(by_layer(side));
    let why_absent = match () {
        () if outline.job.selection().is_by_path() => {
            "The shares of time by rank, host and thread are left out: they are of all files, and can't follow `--path`."
        }
        () if !report.has_measured_ranks => {
            "Darshan's log does not tell each rank's, host's or thread's share of time in I/O where ranks shared a file."
        }
        () => return section.with_all(by_worker(report)).or_say(words::no_io(outline)),
    };
    section.with(Html::paragraph(why_absent))
}

fn by_worker(report: &Report) -> impl Iterator<Item = Figure> {
    let (job, outline) = (report.outline.job, &report.outline);
    let process = |worker: &WorkerTotals| match (worker.rank, worker.pid) {
        (Some(rank), _) => format!("rank {rank}"),
        (None, pid) => {
            let run = job.runs().iter().find(|run| Some(run.info.id) == worker.run);
            let program = run.and_then(|run| units::program(&run.info.command)).unwrap_or_default();
            format!("{program} (pid {})", pid.unwrap_or(0))
        }
    };
    let (mut hosts, processes, mut threads) = (job.by_host(), job.by_rank(), job.by_thread());
    hosts.retain(|worker| !worker.host.is_empty());
    threads.retain(|worker| worker.io_nanos > 0);
    // A job without several ranks gets only the charts that tell more than the tile or the chart before them.
    let is_parallel = outline.summary.ranks() > 1;
    let has_threads = threads.iter().any(|worker| worker.thread > Some(0));
    let noun = if outline.summary.launches.is_empty() { "process" } else { "rank" };
    let thread =
        |worker: &WorkerTotals| format!("{}, thread {}", process(worker), worker.thread.unwrap_or(0));
    let figures = [
        (is_parallel || processes.len() > 1).then(|| share_of_time(noun, processes, process)),
        (is_parallel || hosts.len() > 1)
            .then(|| share_of_time("host", hosts, |worker| worker.host.to_string())),
        (is_parallel || has_threads).then(|| share_of_time("thread", threads, thread)),
    ];
    let note = if outline.lacks_shared_files { "It includes the files that all ranks shared." } else { "" };
    figures.into_iter().flatten().flatten().map(move |figure| figure.note(note))
}

fn share_of_time(
    noun: &str,
    mut workers: Vec<WorkerTotals>,
    name: impl Fn(&WorkerTotals) -> String,
) -> Option<Figure> {
    let mut note = String::new();
    if workers.len() > MOST_BARS {
        workers.sort_by_key(|worker| Reverse(worker.io_nanos));
        let (all, least) = (count(workers.len() as i64), duration(workers.last()?.io_nanos));
        note = format!("Of {all}, the {MOST_BARS} with the most time in I/O. The least is {least}.");
    }
    let bar = |worker: &WorkerTotals| Bar {
        label: name(worker),
        parts: vec![worker.io_share()],
        tip: format!("{} in I/O, {} of its time", duration(worker.io_nanos), percent(worker.io_share())),
        total: percent(worker.io_share()),
    };
    let legend = vec![("in I/O".to_owned(), Colour::TIME)];
    let bars = Bars { legend, bars: workers.iter().take(MOST_BARS).map(bar).collect(), full: 1.0 };
    (!workers.is_empty()).then(|| bars.figure(&format!("Share of time in I/O, by {noun}")).note(note))
}

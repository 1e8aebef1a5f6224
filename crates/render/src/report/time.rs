//! Where the time went: by layer and kind of call, and by host, rank and thread.

use iotrace_analysis::WorkerTotals;
use iotrace_analysis::layers;
use iotrace_analysis::report::Report;
use iotrace_analysis::summary::LayerSummary;

use crate::html::{Axis, AxisUnit, Bar, Bars, Colour, Figure, Plot};
use crate::units::{count, duration, percent};

/// More hosts, ranks or threads than this are drawn as columns, without names.
const MOST_BARS: usize = 12;
const MOST_COLUMNS: usize = 64;

/// `side` goes before the title.
pub(super) fn verdict(report: &Report, side: &str) -> Option<Figure> {
    let verdict = &report.diagnosis.verdict;
    let bar = |(name, nanos, share): (String, i64, f64)| Bar {
        label: name,
        parts: vec![(share, duration(nanos))],
        total: format!("{} ({})", duration(nanos), percent(share)),
    };
    let (legend, bars) = (
        vec![("share of the run".to_owned(), Colour::TIME)],
        crate::verdict::rows(verdict, 6).map(bar).collect(),
    );
    report
        .diagnosis
        .has_io
        .then(|| Bars { legend, bars, full: 1.0 }.figure(&format!("{side}{}", verdict.headline)))
}

pub(super) fn by_layer(report: &Report, title: &str) -> Option<Figure> {
    let kinds = [
        ("read", Colour::READ),
        ("write", Colour::WRITE),
        ("sync", Colour::SYNC),
        ("metadata", Colour::METADATA),
    ];
    let bar = |layer: &LayerSummary| {
        let parts = [layer.read_nanos, layer.write_nanos, layer.sync_nanos, layer.meta_nanos];
        Bar {
            label: layers::title(layer.layer).to_owned(),
            parts: parts.map(|nanos| (nanos as f64, duration(nanos))).into(),
            total: duration(layer.nanos),
        }
    };
    let bars = Bars::fitted(
        kinds.map(|(name, colour)| (name.to_owned(), colour)).into(),
        report.summary.layers_top_down().into_iter().map(bar).collect(),
    );
    let note = "Added up over ranks and threads. A layer's time includes that of the layers below it.";
    (!bars.bars.is_empty()).then(|| bars.figure(title).note(note))
}

pub(super) fn by_worker(report: &Report) -> impl Iterator<Item = Figure> {
    let job = report.job;
    let process = |worker: &WorkerTotals| match (worker.rank, worker.pid) {
        (Some(rank), _) => format!("rank {rank}"),
        (None, pid) => format!("process {}", pid.unwrap_or(0)),
    };
    let (mut hosts, mut threads) = (job.by_host(), job.by_thread());
    hosts.retain(|worker| !worker.host.is_empty());
    threads.retain(|worker| worker.io_nanos > 0);
    let figures = [
        share_of_time(
            if report.summary.launches.is_empty() { "process" } else { "rank" },
            &job.by_rank(),
            process,
        ),
        share_of_time("host", &hosts, |worker| worker.host.to_string()),
        share_of_time("thread", &threads, |worker| {
            format!("{}, thread {}", process(worker), worker.thread.unwrap_or(0))
        }),
    ];
    figures.into_iter().flatten()
}

fn share_of_time(
    noun: &str,
    workers: &[WorkerTotals],
    name: impl Fn(&WorkerTotals) -> String,
) -> Option<Figure> {
    let busiest = workers.iter().max_by(|a, b| a.io_share().total_cmp(&b.io_share()))?;
    let title = format!("Share of time in I/O, by {noun}");
    if workers.len() <= MOST_BARS {
        let bar = |worker: &WorkerTotals| Bar {
            label: name(worker),
            parts: vec![(worker.io_share(), duration(worker.io_nanos))],
            total: percent(worker.io_share()),
        };
        let legend = vec![("in I/O".to_owned(), Colour::TIME)];
        return Some(Bars { legend, bars: workers.iter().map(bar).collect(), full: 1.0 }.figure(&title));
    }
    let per_column = workers.len().div_ceil(MOST_COLUMNS);
    let greatest = |group: &[WorkerTotals]| group.iter().map(WorkerTotals::io_share).fold(0.0, f64::max);
    let columns: Vec<_> = workers.chunks(per_column).map(greatest).collect();
    let firsts = (0..workers.len()).step_by(per_column).collect::<Vec<_>>();
    let x = Axis::numbered(&format!("Each {noun}, in order"), &firsts);
    let mut plot = Plot::new(x, Axis::linear("Time in I/O", AxisUnit::Share, busiest.io_share()));
    let legend =
        if per_column > 1 { format!("the busiest of each {per_column}") } else { "in I/O".to_owned() };
    plot.columns(&[(&legend, Colour::TIME, columns)]);
    let all = count(workers.len() as i64);
    Some(plot.figure(&title).note(format!(
        "The busiest of {all} is {}, at {}.",
        name(busiest),
        percent(busiest.io_share())
    )))
}

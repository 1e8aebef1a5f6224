//! Where the time went: by layer and kind of call, and by host, rank and thread.

use iotrace_analysis::Share;
use iotrace_analysis::report::Report;
use iotrace_analysis::summary::LayerSummary;

use crate::html::{Axis, Bar, Bars, Colour, Figure, Measure, Plot};
use crate::units::{self, count, duration, percent};

/// More hosts, ranks or threads than this are drawn as columns, without names.
const MOST_BARS: usize = 12;
const MOST_COLUMNS: usize = 64;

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
            label: units::layer(layer.layer).to_owned(),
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

pub(super) fn shares(report: &Report) -> impl Iterator<Item = Figure> {
    let job = report.job;
    let process = |share: &Share| match (share.rank, share.pid) {
        (Some(rank), _) => format!("rank {rank}"),
        (None, pid) => format!("process {}", pid.unwrap_or(0)),
    };
    let (mut hosts, mut threads) = (job.by_host(), job.by_thread());
    hosts.retain(|share| !share.host.is_empty());
    threads.retain(|share| share.io_nanos > 0);
    let figures = [
        share_of_time(
            if report.summary.launches.is_empty() { "process" } else { "rank" },
            &job.by_rank(),
            process,
        ),
        share_of_time("host", &hosts, |share| share.host.to_string()),
        share_of_time("thread", &threads, |share| {
            format!("{}, thread {}", process(share), share.thread.unwrap_or(0))
        }),
    ];
    figures.into_iter().flatten()
}

fn share_of_time(noun: &str, shares: &[Share], name: impl Fn(&Share) -> String) -> Option<Figure> {
    let busiest = shares.iter().max_by(|a, b| a.io_share().total_cmp(&b.io_share()))?;
    let title = format!("Share of time in I/O, by {noun}");
    if shares.len() <= MOST_BARS {
        let bar = |share: &Share| Bar {
            label: name(share),
            parts: vec![(share.io_share(), duration(share.io_nanos))],
            total: percent(share.io_share()),
        };
        let legend = vec![("in I/O".to_owned(), Colour::TIME)];
        return Some(Bars { legend, bars: shares.iter().map(bar).collect(), full: 1.0 }.figure(&title));
    }
    let per_column = shares.len().div_ceil(MOST_COLUMNS);
    let greatest = |group: &[Share]| group.iter().map(Share::io_share).fold(0.0, f64::max);
    let columns: Vec<_> = shares.chunks(per_column).map(greatest).collect();
    let firsts = (0..shares.len()).step_by(per_column).collect::<Vec<_>>();
    let x = Axis::numbered(&format!("Each {noun}, in order"), &firsts);
    let mut plot = Plot::new(x, Axis::linear("Time in I/O", Measure::Share, busiest.io_share()));
    let legend =
        if per_column > 1 { format!("the busiest of each {per_column}") } else { "in I/O".to_owned() };
    plot.columns(&[(&legend, Colour::TIME, columns)]);
    let all = count(shares.len() as i64);
    Some(plot.figure(&title).note(format!(
        "The busiest of {all} is {}, at {}.",
        name(busiest),
        percent(busiest.io_share())
    )))
}

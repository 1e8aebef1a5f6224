//! Regular bursts of I/O, such as checkpoints, set side by side.

use iotrace_analysis::phases::{Burst, Phase};
use iotrace_analysis::report::Outline;
use iotrace_analysis::seconds;

use super::colour;
use crate::html::{Arrangement, Axis, AxisUnit, Colour, Figure, Plot, Section};
use crate::phases::{noun, sentence, slow_sentence};
use crate::units::{duration, exact_bytes};

const MOST_PHASES: usize = 6;
const MOST_COLUMNS: usize = 100;

pub(super) fn section(outline: &Outline) -> Section {
    let phases = &outline.summary.phases;
    let has_shared = outline.lacks_shared_files && phases.iter().any(|phase| phase.resolution_nanos > 0);
    Section::new("Bursts")
        .note(if has_shared {
            "Those that are read from bins include the files that all ranks shared."
        } else {
            ""
        })
        .with_all(phases.iter().take(MOST_PHASES).map(figure))
        .or_say("The log shows no I/O that comes in regular bursts, as checkpoints do.")
}

fn figure(phase: &Phase) -> Figure {
    let (numbered, each) =
        (Vec::from_iter((1..).zip(&phase.bursts)), phase.bursts.len().div_ceil(MOST_COLUMNS));
    let slowest = numbered.chunks(each).filter_map(|group| group.iter().max_by_key(|(_, burst)| burst.nanos));
    let shown: Vec<&(usize, &Burst)> = slowest.collect();
    let times = |slow: bool| {
        let time =
            |(_, burst): &&(usize, &Burst)| if burst.slow == slow { seconds::of(burst.nanos) } else { 0.0 };
        shown.iter().map(time).collect()
    };
    let tip = |(number, burst): &&(usize, &Burst)| {
        let (at, took) = (duration(burst.start), duration(burst.nanos));
        format!("{} {number}, {at} into the job: {} in {took}", noun(phase), exact_bytes(burst.bytes))
    };
    let longest = shown.iter().map(|(_, burst)| burst.nanos).max().unwrap_or(0);
    let mut plot = Plot::new(
        Axis::categories(
            &format!("Each {}, in order", noun(phase)),
            shown.iter().map(|(number, _)| number.to_string()).collect(),
        ),
        Axis::linear("Time taken", AxisUnit::Seconds, seconds::of(longest)),
    );
    let series = [("as usual", colour(phase.direction), times(false)), ("slow", Colour::BAD, times(true))];
    plot.columns(&series, Arrangement::Stacked, shown.iter().map(tip).collect());
    let notes = [
        slow_sentence(phase),
        (each > 1).then(|| format!("A column is the slowest of {each}.")),
        (phase.resolution_nanos > 0)
            .then(|| format!("Times are read from bins of {}.", duration(phase.resolution_nanos))),
    ];
    notes.into_iter().flatten().fold(plot.figure(&sentence(phase)), Figure::note)
}

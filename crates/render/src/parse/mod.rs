//! Every counter, in darshan-parser's text or as JSON.

mod classic;
mod derived;
mod header;
mod json;
mod lustre;
mod rows;
mod trace;
mod value;

use std::io::{self, Write};

use iotrace_analysis::Job;
use iotrace_analysis::overview::Module;
use iotrace_counters::{Column, Layer};
use iotrace_logfmt::Run;

pub use json::Json;

/// Which parts to print.
#[derive(Clone, Copy, Debug, Default)]
pub struct Parts {
    pub records: bool,
    pub classic: bool,
    pub total: bool,
    pub file: bool,
    pub perf: bool,
    pub trace: bool,
}

impl Parts {
    /// How many of a job's records and events printing them goes through.
    pub fn items(self, job: &Job) -> usize {
        let passes =
            [self.records, self.classic, self.any_derived()].into_iter().filter(|&pass| pass).count();
        passes * job.record_count() + if self.trace { job.event_count() } else { 0 }
    }

    fn any_derived(self) -> bool {
        self.total || self.file || self.perf
    }
}

/// Each run has a header of its own, so that the ranks of two launches never mix. Derived figures cover the job.
pub fn text(job: &Job, parts: Parts, out: &mut dyn Write) -> io::Result<()> {
    let by_run = parts.records || parts.trace;
    for run in job.runs() {
        if parts.classic {
            classic::write(job, run, out)?;
        }
        if by_run {
            header::write(job, Some(run), out)?;
        }
        if parts.records {
            rows::write(job, run, out)?;
        }
        if parts.trace {
            trace::write(job, run, out)?;
        }
    }
    if parts.any_derived() {
        if !by_run || job.runs().len() > 1 {
            header::write(job, None, out)?;
        }
        Module::all_of(job).iter().try_for_each(|module| derived::write(job, module, parts, out))?;
    }
    job.gaps().iter().try_for_each(|gap| writeln!(out, "# WARNING: incomplete: {gap}"))
}

/// Darshan's counters, measured or not, then those of ours that the run measured. None if it lacks the layer.
/// A log of Darshan's gets darshan-parser's rows and no others.
fn columns(run: &Run, layer: Layer) -> Vec<&'static Column> {
    let measured = |column: &Column| run.schema.measures(layer, column.counter);
    let has_layer = layer.columns().iter().any(measured);
    let shown = |column: &&Column| column.in_darshan || (measured(column) && !run.is_from_darshan());
    layer.columns().iter().filter(|column| has_layer && shown(column)).collect()
}

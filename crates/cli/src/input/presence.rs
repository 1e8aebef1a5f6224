//! Why a result is empty: the log lacks what was asked for, or the filters leave none of it.

use iotrace_analysis::Job;

use crate::output;

/// What a result is made of.
#[derive(Clone, Copy)]
pub(crate) enum Subject {
    Records,
    Events,
}

/// Of several jobs, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Presence {
    Absent,
    FilteredOut,
    Present,
}

impl Subject {
    pub(crate) fn presence_in(self, job: &Job) -> Presence {
        let (is_selected, exists) = match self {
            Self::Records => {
                (job.records().next().is_some(), job.runs().iter().any(|run| run.records().next().is_some()))
            }
            Self::Events => (
                job.traced_runs().any(|run| job.events_of(run).next().is_some()),
                job.traced_runs().next().is_some(),
            ),
        };
        match (is_selected, exists) {
            (true, _) => Presence::Present,
            (false, true) => Presence::FilteredOut,
            (false, false) => Presence::Absent,
        }
    }

    pub(crate) fn why_absent(self) -> &'static str {
        match self {
            Self::Records => "the job used no tracked file",
            Self::Events => {
                "the log has no per-call trace: record one with `iotrace run --trace` or IOTRACE_TRACE=1"
            }
        }
    }

    pub(crate) fn explain(self, presence: Presence) {
        match (presence, self) {
            (Presence::Present, _) => {}
            (Presence::Absent, _) => output::note(self.why_absent()),
            (Presence::FilteredOut, Self::Records) => output::note("no record matches the filters"),
            (Presence::FilteredOut, Self::Events) => output::note("no call in the trace matches the filters"),
        }
    }

    pub(crate) fn explain_if_missing(self, jobs: &[Job]) {
        self.explain(jobs.iter().map(|job| self.presence_in(job)).max().unwrap_or(Presence::Absent));
    }
}

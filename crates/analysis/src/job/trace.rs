//! A job's per-call trace.

use std::collections::{BTreeSet, HashMap};

use iotrace_counters::Rank;
use iotrace_logfmt::{Process, Run, Traced};

use super::Job;

/// The calls that the traces of these processes had no room for.
pub fn dropped_events<'a>(processes: impl IntoIterator<Item = &'a Process>) -> i64 {
    processes.into_iter().map(|process| process.dropped_events).fold(0, i64::saturating_add)
}

fn is_traced(run: &Run) -> bool {
    run.events().next().is_some()
}

impl Job {
    /// The runs that have any event, selected or not.
    pub fn traced_runs(&self) -> impl Iterator<Item = &Run> {
        self.runs().iter().filter(|run| is_traced(run))
    }

    /// The selected calls of a run.
    pub fn events_of<'a>(&'a self, run: &'a Run) -> impl Iterator<Item = Traced> {
        self.observer.follow(self.selected_events(run))
    }

    /// The escaped names that the selected calls of a run refer to, by record id.
    pub fn event_names(&self, run: &Run) -> HashMap<u64, String> {
        let records = run.records_where(|record| self.selection.has_name(record));
        records.map(|record| (record.id, record.name.to_string())).collect()
    }

    /// Of the selected ranks.
    pub fn dropped_events(&self) -> i64 {
        dropped_events(self.processes().map(|(_, process)| process))
    }

    pub(super) fn selected_events<'a>(&'a self, run: &'a Run) -> impl Iterator<Item = Traced> {
        let selection = &self.selection;
        let mut hidden = BTreeSet::new();
        if is_traced(run) {
            hidden.extend(run.records_where(|record| !selection.has_name(record)).map(|record| record.id));
        }
        run.events().filter(move |traced| {
            selection.has_layer(traced.event.layer)
                && selection.has_rank(Rank::One(traced.rank))
                && !hidden.contains(&traced.event.record)
        })
    }
}

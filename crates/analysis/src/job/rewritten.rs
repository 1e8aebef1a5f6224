//! Copies of runs with other records: those that a selection leaves, or the same under other names.

use std::collections::{HashMap, HashSet};

use iotrace_counters::Record;
use iotrace_logfmt::{Run, Traced};

use super::Job;
use super::true_names::TrueNames;
use crate::Selection;

/// A copy of `run` with these records and events.
pub(crate) fn with_contents(
    run: &Run,
    records: impl Iterator<Item = Record>,
    events: impl Iterator<Item = Traced>,
) -> Run {
    let mut copy = Run::new(run.info.clone(), run.schema.clone());
    (copy.facts, copy.processes, copy.striping) =
        (run.facts.clone(), run.processes.clone(), run.striping.clone());
    records.for_each(|record| copy.add_record(&record));
    for traced in events {
        copy.push_event(&traced);
        copy.compact();
    }
    copy
}

/// What `selection` has by its old name, it has by the new one from now on.
pub(super) fn with_true_names(run: &Run, names: &TrueNames, selection: &mut Selection) -> Run {
    let (mut new_ids, is_traced) = (HashMap::new(), run.events().next().is_some());
    let stacks = run.processes.iter().flat_map(|process| &process.stacks.stacks);
    let charged: HashSet<u64> = stacks.flat_map(|stack| &stack.charges).map(|charge| charge.record).collect();
    let rename = |mut record: Record| {
        let (old_id, was_selected) = (record.id, selection.is_by_path() && selection.has_name(&record));
        if names.apply(&mut record) {
            new_ids.extend((is_traced || charged.contains(&old_id)).then_some((old_id, record.id)));
            if was_selected {
                selection.add_name(&record.name);
            }
        }
        record
    };
    let mut copy = with_contents(run, run.records().map(rename), std::iter::empty());
    for mut traced in run.events() {
        traced.event.record = new_ids.get(&traced.event.record).copied().unwrap_or(traced.event.record);
        copy.push_event(&traced);
        copy.compact();
    }
    let stacks = copy.processes.iter_mut().flat_map(|process| &mut process.stacks.stacks);
    for charge in stacks.flat_map(|stack| &mut stack.charges) {
        charge.record = new_ids.get(&charge.record).copied().unwrap_or(charge.record);
    }
    for striping in &mut copy.striping {
        if let Some(name) = names.of_file(&striping.name) {
            (striping.id, striping.name.0) = (Record::id_of(&name), name);
        }
    }
    copy
}

impl Job {
    /// For writers that take whole runs. All processes stay, since they give the run its ranks and times.
    pub fn narrowed(&self, run: &Run) -> Run {
        let mut copy = with_contents(run, self.records_of(run), self.events_of(run));
        for process in &mut copy.processes {
            process.heatmaps.retain(|heatmap| self.selection.has_heatmap(process.rank, heatmap));
        }
        copy.striping = self.striping_of(run).cloned().collect();
        copy
    }
}

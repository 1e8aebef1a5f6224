//! A copy of a run with only what a selection leaves of it, for writers that take whole runs.

use iotrace_logfmt::Run;

use super::Job;

impl Job {
    /// All processes stay, since they give the run its ranks and times.
    pub fn narrowed(&self, run: &Run) -> Run {
        let mut copy = Run::new(run.info.clone(), run.schema.clone());
        self.records_of(run).for_each(|record| copy.push_record(&record));
        self.events_of(run).for_each(|traced| copy.push_event(&traced));
        copy.facts = run.facts.clone();
        copy.processes = run.processes.clone();
        for process in &mut copy.processes {
            process.heatmaps.retain(|heatmap| self.selection.has_heatmap(process.rank, heatmap));
        }
        copy.striping = self.striping_of(run).cloned().collect();
        copy
    }
}

//! What every target does with a log that a reader has accepted.

use iotrace_analysis::diagnosis::{Thresholds, diagnose};
use iotrace_analysis::summary::Summary;
use iotrace_analysis::{FileGroups, Job, Selection, overview};
use iotrace_logfmt::Log;

/// Writes it and reads it back, then analyses it.
pub fn exercise(log: Log) {
    let count =
        |log: &Log| log.runs.iter().map(|run| run.records().count() + run.events().count()).sum::<usize>();
    let mut bytes = Vec::new();
    if log.write(&mut bytes).is_ok()
        && let Ok(again) = Log::from_bytes(&bytes)
        && again.damage.is_empty()
    {
        assert!(count(&again) <= count(&log));
    }
    for job in Job::group([log], &Selection::everything()) {
        Summary::of(&FileGroups::by_series(&job), 5);
        diagnose(&job, &Thresholds::default());
        overview::Module::all_of(&job);
        for run in job.runs() {
            overview::heatmaps(&job, run).for_each(drop);
            overview::classic_records(&job, run).iter().for_each(|record| record.values().for_each(drop));
        }
    }
}

//! What one rule saw in one group of files, or in the whole job.

use iotrace_counters::{Activity, Direction, Layer};

use super::Severity;
use crate::FileGroupStats;

#[derive(Debug)]
pub(super) struct AffectedFiles {
    pub(super) name: String,
    pub(super) files: i64,
    pub(super) layer: Layer,
    pub(super) step: u32,
    /// See [`FileGroupStats::series_ids`]. Never empty.
    pub(super) series_ids: Vec<u64>,
    /// The runs that used them, as indexes into the job's.
    pub(super) run_indexes: Vec<usize>,
}

#[derive(Debug)]
pub(super) struct Symptom {
    pub(super) subject: Option<AffectedFiles>,
    /// The run time at stake.
    pub(super) nanos: f64,
    /// The cause, in a clause.
    pub(super) headline: String,
    pub(super) evidence: String,
    pub(super) advice: String,
    /// `None` if it concerns both.
    pub(super) direction: Option<Direction>,
    /// The kind of call that is to blame, where others on the same files may take as long.
    pub(super) activity: Option<Activity>,
    /// The least severity. With one, it is shown however little time is at stake.
    pub(super) floor: Option<Severity>,
    /// The codes and headlines of the symptoms that it absorbed.
    pub(super) explains: Vec<(&'static str, String)>,
}

impl Symptom {
    pub(super) fn new(nanos: f64, headline: String) -> Self {
        Self {
            subject: None,
            nanos: nanos.max(0.0),
            headline,
            evidence: String::new(),
            advice: String::new(),
            direction: None,
            activity: None,
            floor: None,
            explains: Vec::new(),
        }
    }

    pub(super) fn about<'a>(self, group: impl Into<Option<&'a FileGroupStats>>) -> Self {
        let subject = group.into().map(|group| AffectedFiles {
            name: group.name().to_owned(),
            files: group.files,
            layer: group.layer(),
            step: group.step,
            series_ids: group.series_ids.clone(),
            run_indexes: group.run_indexes.clone(),
        });
        Self { subject, ..self }
    }

    /// For one file of the series that it is about.
    pub(super) fn named(self, name: String) -> Self {
        Self { subject: self.subject.map(|series| AffectedFiles { name, files: 1, ..series }), ..self }
    }

    pub(super) fn evidence(self, evidence: String) -> Self {
        Self { evidence, ..self }
    }

    /// Symptoms of one rule whose advice differs only in numbers make one finding.
    pub(super) fn advice(self, advice: impl Into<String>) -> Self {
        Self { advice: advice.into(), ..self }
    }

    pub(super) fn only(self, direction: Direction) -> Self {
        Self { direction: Some(direction), ..self }
    }

    pub(super) fn caused_in(self, activity: Activity) -> Self {
        Self { activity: Some(activity), ..self }
    }

    pub(super) fn at_least(self, floor: Severity) -> Self {
        Self { floor: Some(floor), ..self }
    }

    pub(super) fn series_ids(&self) -> &[u64] {
        self.subject.as_ref().map_or(&[], |subject| &subject.series_ids)
    }

    /// Judges reads and writes apart, and keeps the costlier.
    pub(super) fn worse_direction(judge: impl Fn(Direction) -> Option<Self>) -> Option<Self> {
        let both =
            Direction::BOTH.into_iter().filter_map(|direction| Some(judge(direction)?.only(direction)));
        both.max_by(|a, b| a.nanos.total_cmp(&b.nanos))
    }
}

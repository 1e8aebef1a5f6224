//! What one rule saw in one place.

use iotrace_counters::{Direction, Layer};

use super::Severity;
use crate::Usage;

#[derive(Debug)]
pub(super) struct Subject {
    pub(super) name: String,
    pub(super) files: i64,
    pub(super) layer: Layer,
    /// See [`Usage::families`]. Never empty.
    pub(super) families: Vec<usize>,
}

#[derive(Debug)]
pub(super) struct Symptom {
    pub(super) subject: Option<Subject>,
    /// The run time at stake.
    pub(super) nanos: f64,
    /// The cause, in a clause.
    pub(super) headline: String,
    pub(super) evidence: String,
    pub(super) advice: String,
    /// `None` if it concerns both.
    pub(super) direction: Option<Direction>,
    /// The least severity. With one, it is shown however little time is at stake.
    pub(super) floor: Option<Severity>,
    pub(super) ceiling: Severity,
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
            floor: None,
            ceiling: Severity::High,
            explains: Vec::new(),
        }
    }

    pub(super) fn about<'a>(self, usage: impl Into<Option<&'a Usage>>) -> Self {
        let subject = usage.into().map(|usage| Subject {
            name: usage.name().to_owned(),
            files: usage.files,
            layer: usage.layer(),
            families: usage.families.clone(),
        });
        Self { subject, ..self }
    }

    pub(super) fn evidence(self, evidence: String) -> Self {
        Self { evidence, ..self }
    }

    /// Symptoms of one rule with the same advice make one finding, so it should hold no numbers of one file.
    pub(super) fn advice(self, advice: impl Into<String>) -> Self {
        Self { advice: advice.into(), ..self }
    }

    pub(super) fn only(self, direction: Direction) -> Self {
        Self { direction: Some(direction), ..self }
    }

    pub(super) fn at_least(self, floor: Severity) -> Self {
        Self { floor: Some(floor), ..self }
    }

    /// For a pattern that does little harm at this size, whatever the clock says.
    pub(super) fn low_if(self, harmless: bool) -> Self {
        Self { ceiling: if harmless { Severity::Low } else { self.ceiling }, ..self }
    }

    pub(super) fn families(&self) -> &[usize] {
        self.subject.as_ref().map_or(&[], |subject| &subject.families)
    }

    /// Judges reads and writes apart, and keeps the costlier.
    pub(super) fn worse_direction(judge: impl Fn(Direction) -> Option<Self>) -> Option<Self> {
        let both =
            Direction::BOTH.into_iter().filter_map(|direction| Some(judge(direction)?.only(direction)));
        both.max_by(|a, b| a.nanos.total_cmp(&b.nanos))
    }
}

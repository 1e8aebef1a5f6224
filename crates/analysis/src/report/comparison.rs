//! Two jobs: what became of each finding, and which figures changed the most.

use iotrace_counters::{Layer, Rank, Record};

use super::Outline;
use crate::diagnosis::{Finding, Thresholds};
use crate::diff::{Diff, MetricChange, Movement, Pair};
use crate::{FileGroups, Folding, Job, Measure};

/// Two runs of one job differ by about this much.
const NOISE: f64 = 0.05;

#[derive(Debug)]
pub struct Comparison<'a> {
    pub old: Outline<'a>,
    pub new: Outline<'a>,
    pub diff: Diff,
}

#[derive(Debug)]
pub struct ComparedFinding<'a> {
    pub finding: &'a Finding,
    pub fate: Fate,
    /// The names among its others that the old run did not have it in.
    pub spread_to: Vec<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    New,
    /// With the time at stake.
    Stayed(Change),
    /// The new run has it as a symptom of the finding with this code.
    Absorbed(&'static str),
    Fixed,
}

/// A figure of which less is better.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Change {
    pub old: f64,
    pub new: f64,
}

impl Change {
    pub fn movement(self) -> Movement {
        match self.new - self.old {
            0.0 => Movement::Same,
            more if more.abs() <= NOISE * self.old => Movement::Changed,
            ..0.0 => Movement::Better,
            _ => Movement::Worse,
        }
    }
}

impl MetricChange {
    /// The new value over the old one, and 1 if either is not known. Nothing counts as half of the least that there can be.
    pub fn factor(&self) -> f64 {
        let nothing = match self.metric.measure() {
            Measure::Count | Measure::Bytes => 0.5,
            Measure::Share | Measure::Factor => 0.005,
            Measure::Seconds => 0.5e-9,
        };
        self.old.zip(self.new).map_or(1.0, |(old, new)| new.max(nothing) / old.max(nothing))
    }
}

impl<'a> Comparison<'a> {
    pub fn of(old: &'a Job, new: &'a Job, thresholds: &Thresholds) -> Self {
        let outline = |job| Outline::of(&FileGroups::by_series(job), thresholds, &[old, new]);
        Self { old: outline(old), new: outline(new), diff: Diff::of(old, new) }
    }

    /// The new run's findings, and then those that only the old one has. Two are the same if rule and subject are.
    pub fn findings(&self) -> Vec<ComparedFinding<'_>> {
        let [old, new] = [&self.old, &self.new].map(|outline| {
            let folding = Folding::of(outline.job.runs());
            Vec::from_iter(
                outline.diagnosis.findings.iter().map(|finding| (finding, subjects(finding, &folding))),
            )
        });
        let mut compared = Vec::new();
        for (finding, subjects) in &new {
            let earlier = |subject| {
                let same = old
                    .iter()
                    .filter(|(other, theirs)| other.code == finding.code && theirs.contains(subject));
                same.min_by_key(|(_, theirs)| theirs[0] != *subject).map(|(other, _)| other)
            };
            let stayed =
                |old: &&Finding| Fate::Stayed(Change { old: old.nanos as f64, new: finding.nanos as f64 });
            let fate = earlier(&subjects[0]).map_or(Fate::New, stayed);
            let others = finding.others.iter().zip(&subjects[1..]);
            let spread = others.filter(|(_, subject)| fate != Fate::New && earlier(subject).is_none());
            compared.push(ComparedFinding {
                finding,
                fate,
                spread_to: spread.map(|(name, _)| &name[..]).collect(),
            });
        }
        for (finding, subjects) in &old {
            let mut later =
                new.iter().filter(|(_, theirs)| theirs.contains(&subjects[0])).map(|(other, _)| other);
            if later.clone().all(|other| other.code != finding.code) {
                let cause =
                    later.find(|other| other.explains.iter().any(|symptom| symptom.code == finding.code));
                let fate = cause.map_or(Fate::Fixed, |cause| Fate::Absorbed(cause.code));
                compared.push(ComparedFinding { finding, fate, spread_to: Vec::new() });
            }
        }
        compared
    }

    /// What differs in single files and datasets, by the largest factor first.
    pub fn changes(&self) -> Vec<(&Pair, &MetricChange)> {
        let mut changes = by_size(&self.diff.patterns);
        changes.retain(|(_, row)| row.differs());
        changes
    }

    /// Each layer's totals, in the same order.
    pub fn totals(&self) -> Vec<(&Pair, &MetricChange)> {
        by_size(&self.diff.totals)
    }
}

fn by_size(pairs: &[Pair]) -> Vec<(&Pair, &MetricChange)> {
    let mut rows = Vec::from_iter(pairs.iter().flat_map(|pair| pair.rows.iter().map(move |row| (pair, row))));
    let size = |row: &MetricChange| row.factor().ln().abs();
    rows.sort_by(|a, b| size(b.1).total_cmp(&size(a.1)));
    rows
}

/// The patterns of its main name and of its others, as `diff` matches them. One about the whole job has an empty one.
fn subjects(finding: &Finding, folding: &Folding) -> Vec<String> {
    let names = [finding.name.as_deref().unwrap_or_default()]
        .into_iter()
        .chain(finding.others.iter().map(String::as_str));
    let pattern = |name: &str| {
        let (file, member) = name.split_at(name.find(":/").unwrap_or(name.len()));
        folding.portable(&Record::new(Layer::POSIX, Rank::All, file)) + &folding.fold(member.as_bytes())
    };
    names.map(pattern).collect()
}

//! Ranks jobs, users or programs as the jobs come, and keeps of each job only what the result may need.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::ops::Range;

use iotrace_counters::Text;
use serde::Serialize;

use super::history::{History, Sample, Series, WorseJob};
use super::{JobOrigin, JobRow};
use crate::diagnosis::{Diagnosis, Thresholds};
use crate::{FileGroups, Job, seconds};

#[derive(Clone, Copy, Debug)]
pub enum SortKey {
    Bytes,
    IoTime,
    Metadata,
    AtStake,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Grouping {
    User,
    Program,
}

#[derive(Debug)]
pub struct Query {
    pub sort: SortKey,
    pub by: Option<Grouping>,
    /// Jobs that ran at any moment of this are listed. It is Unix time in nanoseconds.
    pub window: Range<i64>,
    pub most_rows: usize,
}

/// What jobs are ranked by.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Cost {
    pub bytes_read: i64,
    pub bytes_written: i64,
    pub metadata_calls: i64,
    #[serde(rename = "io_seconds", with = "seconds")]
    pub io_nanos: i64,
    pub node_hours_at_stake: f64,
}

impl Cost {
    pub fn of(row: &JobRow) -> Self {
        let JobRow { moved, metadata_calls, io_nanos, node_hours_at_stake, .. } = *row;
        let (bytes_read, bytes_written) = (moved.bytes_read, moved.bytes_written);
        Self { bytes_read, bytes_written, metadata_calls, io_nanos, node_hours_at_stake }
    }

    fn add(&mut self, other: Self) {
        self.bytes_read = self.bytes_read.saturating_add(other.bytes_read);
        self.bytes_written = self.bytes_written.saturating_add(other.bytes_written);
        self.metadata_calls = self.metadata_calls.saturating_add(other.metadata_calls);
        self.io_nanos = self.io_nanos.saturating_add(other.io_nanos);
        self.node_hours_at_stake += other.node_hours_at_stake;
    }

    /// The greater first. Ties go by the time in I/O.
    fn compare(self, other: Self, key: SortKey) -> Ordering {
        let value = |cost: Self| match key {
            SortKey::Bytes => cost.bytes_read as f64 + cost.bytes_written as f64,
            SortKey::IoTime => cost.io_nanos as f64,
            SortKey::Metadata => cost.metadata_calls as f64,
            SortKey::AtStake => cost.node_hours_at_stake,
        };
        value(other).total_cmp(&value(self)).then(other.io_nanos.cmp(&self.io_nanos))
    }
}

/// The jobs of one user or program.
#[derive(Debug, Default, Serialize)]
pub struct GroupRow {
    #[serde(skip)]
    pub name: Text,
    pub jobs: i64,
    #[serde(flatten)]
    pub cost: Cost,
    /// How many did worse than their earlier runs.
    pub worse_jobs: i64,
    /// The id of the one that ranks first.
    pub top_job_id: Text,
    #[serde(skip)]
    top_cost: Cost,
}

/// One job, worked out apart from the [`Ranking`] so that threads need not wait for each other.
pub struct RankingEntry {
    series: Series,
    sample: Sample,
    /// `None` outside the window, where a job serves only as an earlier run.
    row: Option<JobRow>,
}

impl RankingEntry {
    pub fn of(job: &Job, origin: JobOrigin, query: &Query) -> Option<Self> {
        if job.start() >= query.window.end {
            return None;
        }
        let files = FileGroups::by_series(job);
        let is_listed = job.end() >= query.window.start;
        let (series, sample) = Sample::of(&files, &origin, is_listed);
        let row = || JobRow::of(&files, &Diagnosis::without_sites(&files, &Thresholds::default()), origin);
        Some(Self { series, sample, row: is_listed.then(row) })
    }
}

pub struct Ranking<'a> {
    query: &'a Query,
    rows: Vec<JobRow>,
    groups: BTreeMap<Text, GroupRow>,
    history: History,
    job_count: usize,
}

#[derive(Debug)]
pub struct Listing {
    /// Empty if the query groups them.
    pub rows: Vec<JobRow>,
    pub groups: Vec<GroupRow>,
    /// All in the window, wherever they rank. The newest come first.
    pub worse: Vec<WorseJob>,
    /// How many jobs the window has, listed or not, and how many groups those make.
    pub job_count: usize,
    pub group_count: usize,
}

impl<'a> Ranking<'a> {
    pub fn new(query: &'a Query) -> Self {
        Self { query, rows: Vec::new(), groups: BTreeMap::new(), history: History::default(), job_count: 0 }
    }

    pub fn add(&mut self, entry: RankingEntry) {
        self.history.add(entry.series, entry.sample);
        let Some(row) = entry.row else { return };
        self.job_count += 1;
        match self.query.by {
            Some(by) => self.add_to_group(by, row),
            None => self.rows.push(row),
        }
        if self.rows.len() > self.query.most_rows.saturating_mul(2) {
            self.keep_foremost_rows();
        }
    }

    fn add_to_group(&mut self, by: Grouping, row: JobRow) {
        let cost = Cost::of(&row);
        let name = if by == Grouping::User { row.origin.user } else { row.program }.unwrap_or_default();
        let group =
            self.groups.entry(name.clone()).or_insert_with(|| GroupRow { name, ..GroupRow::default() });
        if group.jobs == 0
            || cost.compare(group.top_cost, self.query.sort).then(row.id.cmp(&group.top_job_id)).is_lt()
        {
            (group.top_job_id, group.top_cost) = (row.id, cost);
        }
        group.jobs += 1;
        group.cost.add(cost);
    }

    fn keep_foremost_rows(&mut self) {
        let newest_first = |a: &JobRow, b: &JobRow| (b.start, b.key).cmp(&(a.start, a.key));
        self.rows.sort_unstable_by(|a, b| {
            Cost::of(a).compare(Cost::of(b), self.query.sort).then(newest_first(a, b))
        });
        self.rows.truncate(self.query.most_rows);
    }

    pub fn finish(mut self) -> Listing {
        self.keep_foremost_rows();
        let worse = self.history.worse_jobs();
        for job in &worse {
            let name =
                if self.query.by == Some(Grouping::User) { job.user.as_ref() } else { job.program.first() };
            name.and_then(|name| self.groups.get_mut(name))
                .into_iter()
                .for_each(|group| group.worse_jobs += 1);
        }
        let (group_count, mut groups) = (self.groups.len(), Vec::from_iter(self.groups.into_values()));
        groups.sort_by(|a, b| a.cost.compare(b.cost, self.query.sort));
        groups.truncate(self.query.most_rows);
        Listing { rows: self.rows, groups, worse, job_count: self.job_count, group_count }
    }
}

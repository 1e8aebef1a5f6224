//! A job in brief: who ran what, the totals of each layer, and the files and datasets that matter most.

pub(crate) mod rows;
mod top_files;

use std::collections::BTreeSet;

use iotrace_counters::{Counter, Layer, Text, Totals};
use iotrace_logfmt::{Traffic, topic};
use serde::Serialize;

pub use top_files::{Family, TopFile};

use crate::job::describe_untraced;
use crate::layers::table_order;
use crate::phases::Phase;
use crate::{
    FileGroupStats, FileGroups, Gap, Job, Launch, Moved, Unseen, WithSharedFiles, failures, seconds,
};

/// Reading a little from system folders is what every program does.
const NOTABLE_EXCLUDED_BYTES: i64 = 1 << 20;
/// With less of the time in I/O than this, a name that was only looked up is not worth a line.
const NOTABLE_LOOKUP_SHARE: f64 = 0.1;

#[derive(Debug, Serialize)]
pub struct Summary {
    pub job_id: Text,
    pub command: Vec<Text>,
    pub directory: Text,
    /// Unix time.
    #[serde(rename = "start_time", with = "seconds")]
    pub start: i64,
    #[serde(rename = "run_seconds", with = "seconds")]
    pub wall_nanos: i64,
    /// The number of ranks of each launch, with MPI or without.
    pub launches: Vec<u32>,
    /// Processes outside those launches.
    pub other_processes: usize,
    pub hosts: BTreeSet<Text>,
    /// An estimate of how much of the run time went on I/O.
    #[serde(rename = "io_seconds", with = "seconds")]
    pub io_nanos: i64,
    /// Of the lowest layers that moved any.
    pub bytes_read: i64,
    pub bytes_written: i64,
    /// If the selection of ranks leaves out files that all ranks shared: those three figures with their part in them.
    pub with_shared_files: Option<WithSharedFiles>,
    pub layers: Vec<LayerSummary>,
    /// Every path that a call named, folders and missing files included.
    pub file_count: usize,
    /// Those that were read or written.
    pub data_file_count: usize,
    pub top_files: Vec<TopFile>,
    /// Datasets and variables.
    pub dataset_count: usize,
    pub top_datasets: Vec<TopFile>,
    /// I/O that comes in regular bursts, the largest first.
    pub phases: Vec<Phase>,
    /// Why the log is incomplete.
    pub incomplete: Vec<Gap>,
    pub degraded: Vec<Text>,
    pub blind_spots: Vec<Text>,
    /// The length of all mappings of files into memory.
    pub mapped_bytes: i64,
    /// Page faults that waited for storage while files were mapped.
    pub major_faults: i64,
    /// What the kernel fetched from storage for the job's processes. The page cache served the rest of their reading.
    pub storage_bytes_read: Option<i64>,
    pub unseen: Option<Unseen>,
    /// I/O on excluded files, which is in none of the figures above.
    excluded: Traffic,
    pub dropped_events: i64,
    /// Whether filters left out some of the program's records.
    pub filtered: bool,
}

/// Times are added up over ranks and threads, and include the layers below.
#[derive(Debug, Serialize)]
pub struct LayerSummary {
    #[serde(serialize_with = "module")]
    pub layer: Layer,
    /// Distinct files or datasets.
    pub names: usize,
    pub reads: i64,
    pub writes: i64,
    pub bytes_read: i64,
    pub bytes_written: i64,
    pub meta_calls: i64,
    pub failed_calls: i64,
    #[serde(rename = "seconds", with = "seconds")]
    pub nanos: i64,
    #[serde(rename = "read_seconds", with = "seconds")]
    pub read_nanos: i64,
    #[serde(rename = "write_seconds", with = "seconds")]
    pub write_nanos: i64,
    #[serde(rename = "sync_seconds", with = "seconds")]
    pub sync_nanos: i64,
    #[serde(rename = "meta_seconds", with = "seconds")]
    pub meta_nanos: i64,
    /// Of the whole job, while it was in this layer.
    pub bytes_per_second: Option<f64>,
}

impl Summary {
    /// Lists up to `top` names, of which datasets get half at most.
    pub fn of(file_groups: &FileGroups, top: usize) -> Self {
        Self::with_rows(file_groups, top, false)
    }

    fn with_rows(file_groups: &FileGroups, top: usize, folds: bool) -> Self {
        let FileGroups { job, groups, .. } = file_groups;
        let [files, datasets] = rows::weights(file_groups);
        let [top_files, top_datasets] = top_files::of(file_groups, [&files, &datasets], top, folds);
        let Moved { bytes_read, bytes_written, .. } = Moved::nearest_storage(job.totals());
        let sentences = |topic| job.facts(topic).into_iter().map(|fact| fact.value.clone());
        let in_all =
            |counter| groups.iter().map(|group| group.merged.get(counter)).fold(0, i64::saturating_add);
        let untraced = job.untraced_programs().into_iter().map(|program| describe_untraced(&program).into());
        let mut excluded = Traffic::default();
        job.processes().for_each(|(_, process)| excluded += process.excluded);
        Self {
            job_id: job.id().clone(),
            command: job.command(),
            directory: job.main_run().info.directory.clone(),
            start: job.start(),
            wall_nanos: job.wall_nanos(),
            launches: job.launches().iter().map(|launch| launch.ranks).collect(),
            other_processes: job.runs().iter().filter(|run| Launch::of(run).is_none()).count(),
            hosts: job.hosts().into_iter().filter(|host| !host.is_empty()).cloned().collect(),
            io_nanos: job.elapsed_io_nanos(),
            bytes_read,
            bytes_written,
            with_shared_files: job.with_shared_files(),
            layers: job.totals().iter().map(|totals| LayerSummary::of(job, totals, groups)).collect(),
            file_count: files.len(),
            data_file_count: files.iter().filter(|file| file.bytes > 0.0).count(),
            top_files,
            dataset_count: datasets.len(),
            top_datasets,
            phases: Phase::all(file_groups),
            incomplete: job.gaps(),
            degraded: sentences(topic::DEGRADED).collect(),
            blind_spots: sentences(topic::BLIND_SPOT).chain(untraced).collect(),
            mapped_bytes: in_all(Counter::MAPPED_BYTES),
            major_faults: in_all(Counter::MAJOR_FAULTS),
            storage_bytes_read: job.resources().map(|resources| resources.storage_bytes_read),
            unseen: job.unseen(),
            excluded,
            dropped_events: job.dropped_events(),
            filtered: job.selection().is_narrowed(),
        }
    }

    /// For people: where names are more than `top`, a family of them is one row. Rows that moved no data and took little
    /// time, such as misses on a search path, are left out unless that is all of them.
    pub fn brief(file_groups: &FileGroups, top: usize) -> Self {
        let mut summary = Self::with_rows(file_groups, top, true);
        let least_nanos = NOTABLE_LOOKUP_SHARE * file_groups.job.io_nanos() as f64;
        let matters = |file: &TopFile| file.reads > 0 || file.writes > 0 || file.nanos as f64 >= least_nanos;
        if summary.top_files.iter().any(matters) {
            summary.top_files.retain(matters);
        }
        summary
    }

    /// An estimate of the share of the run time that went on I/O.
    pub fn io_share(&self) -> f64 {
        self.io_nanos as f64 / self.wall_nanos.max(1) as f64
    }

    /// Of all launches together.
    pub fn ranks(&self) -> i64 {
        self.launches.iter().copied().map(i64::from).sum()
    }

    pub fn layers_top_down(&self) -> Vec<&LayerSummary> {
        let mut layers: Vec<_> = self.layers.iter().collect();
        layers.sort_by_key(|layer| table_order(layer.layer));
        layers
    }

    /// The I/O on excluded files, if it is much, or all that there is.
    pub fn notable_excluded(&self) -> Option<Traffic> {
        let bytes = self.excluded.bytes_read.saturating_add(self.excluded.bytes_written);
        (bytes >= NOTABLE_EXCLUDED_BYTES || self.layers.is_empty() && bytes != 0).then_some(self.excluded)
    }
}

impl LayerSummary {
    fn of(job: &Job, totals: &Totals, groups: &[FileGroupStats]) -> Self {
        let groups = || groups.iter().filter(|group| group.layer() == totals.layer);
        Self {
            layer: totals.layer,
            names: groups().map(|group| group.files as usize).sum(),
            reads: totals.reads,
            writes: totals.writes,
            bytes_read: totals.bytes_read,
            bytes_written: totals.bytes_written,
            meta_calls: match job.measures(totals.layer, Counter::META_CALLS) {
                true => totals.meta_calls,
                false => groups().map(FileGroupStats::metadata_calls).sum::<f64>() as i64,
            },
            failed_calls: groups()
                .map(|group| group.merged.sum(failures::counters()))
                .fold(0, i64::saturating_add),
            nanos: totals.nanos(),
            read_nanos: totals.read_nanos,
            write_nanos: totals.write_nanos,
            sync_nanos: totals.sync_nanos,
            meta_nanos: totals.meta_nanos,
            bytes_per_second: job.bytes_per_second(totals),
        }
    }
}

fn module<S: serde::Serializer>(layer: &Layer, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(layer.module())
}

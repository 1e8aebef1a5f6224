//! The reader. It distrusts every length, keeps each stream that is intact, and lists what is lost.

mod facts;
mod modules;
mod ranks;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use iotrace_counters::{Record, Text};
use iotrace_logfmt::{Damage, Log, RunInfo};

use self::modules::Reader;
use crate::ReadError;
use crate::error::Fault;
use crate::header::{self, Header};
use crate::job::{Job, key};
use crate::names::Names;
use crate::region::{Budget, Region};

/// As for our own logs.
pub(crate) const MAX_FILE_LEN: u64 = 16 << 30;

pub fn open(path: &Path) -> Result<Log, ReadError> {
    let mut file = File::open(path)?;
    let mut bytes = Vec::new();
    // Enough for bzip2's first block, in which the version of an old log lies.
    file.by_ref().take(1 << 20).read_to_end(&mut bytes)?;
    header::identify(&bytes)?;
    if file.metadata()?.len() > MAX_FILE_LEN {
        return Err(ReadError::TooLarge);
    }
    file.take(MAX_FILE_LEN).read_to_end(&mut bytes)?;
    from_bytes(&bytes)
}

/// The job's id and user, from the start of its log alone. `None` where only [`open`] can tell.
pub fn skim(path: &Path) -> Option<(Text, u32)> {
    const START_LEN: usize = 16 << 10;
    let mut start = Vec::with_capacity(START_LEN);
    File::open(path).ok()?.take(START_LEN as u64).read_to_end(&mut start).ok()?;
    let (header, budget) = (Header::decode(&start).ok()?, Budget::new());
    let job = Job::decode(&mut Region::new(&start, &header, header.job, &budget), header.version).ok()?;
    Some((id_of(&job), job.uid))
}

/// The log has one run.
pub fn from_bytes(file: &[u8]) -> Result<Log, ReadError> {
    let header = Header::decode(file)?;
    let budget = Budget::new();
    let region = |span| Region::new(file, &header, span, &budget);
    let mut first_region = region(header.job);
    let job = Job::decode(&mut first_region, header.version).map_err(|fault| match fault {
        Fault::OverBudget => ReadError::Inflates,
        fault => ReadError::Ruined(format!("the description of the job is lost: {fault}")),
    })?;

    // With no map of regions, the job's would take up the whole file.
    if header.names.offset == 0
        && header.slots.iter().all(|slot| slot.span.len == 0)
        && first_region.streams_read() > 1
    {
        return Err(header::zeroed());
    }
    let mut damage = Vec::new();
    let mut salvage = |what: String, outcome| {
        match outcome {
            Ok(()) => {}
            Err(Fault::OverBudget) => return Err(ReadError::Inflates),
            Err(fault) => damage.push(Damage::Other(format!("{what} are lost: {fault}"))),
        }
        Ok(())
    };
    let mut names = Names::default();
    salvage("names of files".into(), names.decode(&mut region(header.names), header.version))?;
    let mut reader = Reader::new(&job, describe(&job, file), &names, &budget);
    for slot in header.slots.iter().filter(|slot| slot.span.len > 0) {
        salvage(format!("{} records", slot.module), reader.module(slot, &mut region(slot.span)))?;
    }
    if let Some(first) = damage.first().filter(|_| reader.is_empty()) {
        return Err(ReadError::Ruined(first.to_string()));
    }
    let mut run = reader.finish();
    run.facts.extend(facts::of(&header, &job));
    Ok(Log { runs: vec![run], damage })
}

fn describe(job: &Job, file: &[u8]) -> RunInfo {
    // The ranks of a killed job leave a file each, and those are parts of one run.
    let id = match job.end {
        None if job.ranks > 1 => {
            Record::id_of(format!("{} {} {}", job.id, job.ranks, job.command).as_bytes())
        }
        _ => Record::id_of(file),
    };
    RunInfo {
        id,
        job_id: id_of(job),
        uid: job.uid,
        command: job.command.trim_ascii_end().split(|&byte| byte == b' ').map(Text::from).collect(),
        directory: Text::default(),
        mpi: job.ranks > 1,
        ranks: job.ranks,
        mounts: job.mounts.clone(),
    }
}

fn id_of(job: &Job) -> Text {
    job.value_of(key::JOB_ID).cloned().unwrap_or_else(|| job.id.to_string().into())
}

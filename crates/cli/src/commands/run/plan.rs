//! What is settled before the command starts: the job's id, where its logs go, and its environment.

use std::ffi::{OsStr, OsString};
use std::hash::{BuildHasher, RandomState};
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, bail};
use iotrace_analysis::logs;
use iotrace_counters::Text;
use iotrace_live::{
    Batch, Contents, Destination, Handover, Identity, Job, Leader, Spool, Tasks, is_one_of_several_tasks,
    launch, mask_secrets, system,
};
use rustix::fs::{Access, access};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Args;
use super::preload::preload;
use crate::installation::library;
use crate::paths::{folder_of, path_of, shown, text_of};
use crate::settings;

/// The most of a scheduler's id that leaves room for our part in a log's name.
const MAX_SCHEDULER_ID: usize = 48;

pub(super) struct Plan {
    words: Vec<OsString>,
    pub(super) job: Job,
    /// Of this process, with the command as its own.
    pub(super) identity: Identity,
    /// `None` if the state folder can't be used. Processes then write to the log folder.
    pub(super) spool: Option<Spool>,
    pub(super) output: Option<PathBuf>,
    /// `IOTRACE_LOGFILE`.
    exact: Option<Text>,
    /// Set if a launcher started us several times. All then share the job, and add to its log.
    pub(super) tasks: Option<Tasks>,
    trace: bool,
}

impl Plan {
    pub(super) fn new(args: &Args) -> anyhow::Result<Self> {
        if let Some(output) = &args.output {
            crate::output::refuse_stdout(output)?;
            check_writable(output).with_context(|| format!("can't write {}", shown(output)))?;
        }
        let id = RandomState::new().hash_one(std::process::id());
        let outer = Job::read(&settings::variable, system::now(), id, &mut Vec::new());
        let exact = outer.destination.file.clone();
        let named =
            args.output.as_ref().map(path::absolute).transpose()?.as_deref().map(text_of).or(exact.clone());
        let shared = is_one_of_several_tasks(&settings::variable).zip(launch::run_id(&settings::variable));
        let launch = shared.map(|(_, launch)| xxh3_64_with_seed(&named.clone().unwrap_or_default(), launch));
        let (job_id, folder) = (job_id(&outer, launch, id), log_folder(&outer, named.as_deref())?);
        let job = outer.held(job_id, folder);
        let command = mask_secrets(args.command.iter().map(|word| word.as_bytes().into()).collect());
        Ok(Self {
            words: args.command.clone(),
            identity: Identity::new(&job, command, id, system::nanos),
            job,
            spool: None,
            output: args.output.clone(),
            exact,
            tasks: shared.map(|(tasks, _)| tasks),
            trace: args.trace,
        })
    }

    /// Makes this process a leader of the job, and returns what starts the command.
    pub(super) fn begin(&mut self) -> anyhow::Result<Command> {
        let mut command = Command::new(&self.words[0]);
        preload(&library::find()?, &mut command)?;
        if self.tasks.is_some() {
            // If the launcher kills this task, `recover` adds to the same log as the others.
            self.identity.destination = Destination { replaces: false, ..self.destination()? };
        } else {
            command.env_remove(launch::RUN_VARIABLE);
        }
        if let Ok(spool) = self.job.spool(&self.identity.machine) {
            self.job.leader = Leader::enter(&spool, &self.identity, true).ok();
            self.job.destination.handover =
                self.tasks.is_none().then(|| spool.open_handover(&settings::variable)).flatten();
            self.spool = Some(spool);
        }
        for (name, value) in self.job.exports() {
            match value {
                Some(value) => command.env(name, OsStr::from_bytes(&value)),
                None => command.env_remove(name),
            };
        }
        command.args(&self.words[1..]).envs(self.trace.then_some(("IOTRACE_TRACE", "1")));
        Ok(command)
    }

    /// If the state folder was emptied, the job's later processes went to the handover, so it must be found again.
    pub(super) fn restore_spool(&self) {
        let spool = self.job.spool(&self.identity.machine);
        if let Some(spool) = spool.ok().filter(|_| self.job.destination.handover.is_some()) {
            spool.open_handover(&settings::variable);
        }
    }

    /// Undoes [`begin`](Self::begin).
    pub(super) fn abandon(&self) {
        if let Some(Ok(mut contents)) =
            self.spool.as_ref().map(|spool| Contents::of(spool, &self.identity.machine, Handover::Close))
            && !contents.has_parts()
            && contents.states.is_empty()
        {
            contents.end_this_process();
            Batch::new(contents).clear(None);
        }
    }

    /// Whether the user chose the log's name.
    pub(super) fn is_named(&self) -> bool {
        self.output.is_some() || self.exact.is_some()
    }

    /// Where a log of our format goes. Darshan's can't be added to, so ours collects beside it.
    pub(super) fn destination(&self) -> std::io::Result<Destination> {
        let own = self.job.destination.clone();
        let Some(output) = &self.output else { return Ok(Destination { file: self.exact.clone(), ..own }) };
        let mut file = path::absolute(output)?;
        if logs::is_named_as_darshans(output) {
            file.add_extension(iotrace_logfmt::EXTENSION);
        }
        Ok(Destination { file: Some(text_of(&file)), replaces: true, ..own })
    }

    /// The job may have renamed its folder, which is our working directory.
    pub(super) fn log_folder(&self) -> PathBuf {
        let (destination, folder) = (&self.job.destination, path_of(&self.job.destination.folder));
        if destination.job_folder.is_some() && !folder.exists() { ".".into() } else { folder }
    }
}

/// Always a new one, since the job's logs are found by it. Under a scheduler it reads like a step's.
fn job_id(outer: &Job, launch: Option<u64>, unique: u64) -> Text {
    let owner = match (outer.scheduler_job.to_string(), launch) {
        (scheduler, _) if !scheduler.is_empty() => scheduler.chars().take(MAX_SCHEDULER_ID).collect(),
        (_, Some(launch)) => format!("{:06x}", launch >> 40),
        (_, None) => std::process::id().to_string(),
    };
    format!("{owner}.{:08x}", launch.unwrap_or(unique) as u32).into()
}

/// For what can't reach us. The working directory is the best guess at a folder that other hosts see.
fn log_folder(outer: &Job, named: Option<&[u8]>) -> anyhow::Result<Text> {
    Ok(match (settings::path("IOTRACE_LOGDIR"), named) {
        (Some(_), _) => outer.destination.folder.clone(),
        (None, Some(file)) if access(".", Access::WRITE_OK).is_err() => text_of(folder_of(&path_of(file))),
        (None, _) => text_of(&std::env::current_dir().context("can't find the log folder")?),
    })
}

/// Finds out now what would otherwise show only after the whole job.
fn check_writable(output: &Path) -> anyhow::Result<()> {
    if output.is_dir() {
        bail!("it is a folder");
    }
    if !output.exists() || output.is_file() {
        std::fs::create_dir_all(folder_of(output))?;
        access(folder_of(output), Access::WRITE_OK)?;
    }
    Ok(())
}

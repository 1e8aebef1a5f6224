//! What is settled before the command starts: the job's id, where its logs go, and its environment.

use std::env;
use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, bail};
use iotrace_live::{Scheduled, expand_folder};
use rustix::fs::{Access, access};

use super::Args;
use super::preload::preload;
use crate::installation::library;
use crate::paths::{folder_of, path_of, shown};
use crate::settings;

/// The most of a scheduler's id that leaves room for our part in a log's name.
const MAX_SCHEDULER_ID: usize = 48;

pub(super) struct Plan {
    pub(super) words: Vec<OsString>,
    pub(super) job_id: String,
    /// Unique, like the id of a process.
    pub(super) id: u64,
    /// Unix time in nanoseconds.
    pub(super) start: i64,
    /// Absolute. The job's processes write here, on whichever host they are.
    pub(super) log_folder: PathBuf,
    pub(super) output: Option<PathBuf>,
    trace: bool,
}

impl Plan {
    pub(super) fn new(args: &Args) -> anyhow::Result<Self> {
        if let Some(output) = &args.output {
            crate::output::refuse_stdout(output)?;
            check_writable(output).with_context(|| format!("can't write {}", shown(output)))?;
        }
        let (id, start) = (RandomState::new().hash_one(std::process::id()), settings::now());
        let exact = args.output.clone().or_else(|| settings::path("IOTRACE_LOGFILE"));
        Ok(Self {
            words: args.command.clone(),
            job_id: job_id(id),
            id,
            start,
            log_folder: path::absolute(log_folder(exact.as_deref(), start))
                .context("can't find the log folder")?,
            output: args.output.clone(),
            trace: args.trace,
        })
    }

    pub(super) fn command(&self) -> anyhow::Result<Command> {
        let mut command = Command::new(&self.words[0]);
        let literal_folder =
            self.log_folder.as_os_str().as_bytes().split(|&byte| byte == b'%').collect::<Vec<_>>();
        command
            .args(&self.words[1..])
            .env("IOTRACE_JOB_ID", &self.job_id)
            .env("IOTRACE_LOGDIR", OsString::from_vec(literal_folder.join(&b"%%"[..])))
            .envs(self.trace.then_some(("IOTRACE_TRACE", "1")))
            .env_remove("IOTRACE_LOGFILE")
            .env("IOTRACE_JOB_DIR", env::current_dir().unwrap_or_default())
            .env_remove("IOTRACE_RUN");
        preload(&library::find()?, &mut command)?;
        Ok(command)
    }
}

/// Always a new one, since the job's logs are found by it. Under a scheduler it reads like a step's.
fn job_id(unique: u64) -> String {
    let scheduler = Scheduled::of(&settings::variable).map(|scheduled| scheduled.job.to_string());
    let owner = scheduler
        .map_or_else(|| std::process::id().to_string(), |id| id.chars().take(MAX_SCHEDULER_ID).collect());
    format!("{owner}.{:08x}", unique as u32)
}

/// The working directory is the best guess at a folder that other hosts see.
fn log_folder(exact: Option<&Path>, now: i64) -> PathBuf {
    match (settings::path("IOTRACE_LOGDIR"), exact) {
        (Some(template), _) => {
            path_of(&expand_folder(template.as_os_str().as_bytes(), now, settings::user().as_bytes()))
        }
        (None, Some(file)) if access(".", Access::WRITE_OK).is_err() => folder_of(file).to_owned(),
        (None, _) => ".".into(),
    }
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

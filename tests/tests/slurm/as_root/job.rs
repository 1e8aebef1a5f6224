//! A batch job on the cluster, and what it leaves behind.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use iotrace_logfmt::{Log, Process};
use iotrace_tests::{Records, wait_until};
use walkdir::{DirEntry, WalkDir};

use super::cluster::{CLUSTER, COLLECTORS};

const WRITE: &str = r#"exec dd if=/dev/zero of="$1" bs="$2" count=1 status=none"#;

#[derive(Clone)]
pub(super) struct BatchJob {
    pub(super) id: String,
    user: &'static str,
    /// Where it was submitted, which no other test uses.
    pub(super) folder: PathBuf,
}

impl BatchJob {
    /// Submits `script` from a new folder, in which `./write NAME BYTES` writes a file in one call.
    #[track_caller]
    pub(super) fn submit(user: &'static str, options: &str, script: &str) -> Self {
        static JOBS: AtomicU32 = AtomicU32::new(0);
        let folder = CLUSTER.path(format!("home/{user}/{}", JOBS.fetch_add(1, Relaxed)));
        let mut job = Self { id: String::new(), user, folder };
        let line = format!(
            "mkdir '{0}'; cd '{0}'\n\
            cat >write <<'END'\n#!/bin/sh\n{WRITE}\nEND\n\
            cat >script <<'END'\n#!/bin/sh -e\n{script}\nEND\n\
            chmod +x write; sbatch --parsable --output output {options} script",
            job.folder.display()
        );
        job.id = CLUSTER.shell(user, "/".as_ref(), &line).succeeds().stdout.trim().into();
        job
    }

    /// Submits `script` and waits for its success.
    #[track_caller]
    pub(super) fn run(user: &'static str, options: &str, script: &str) -> Self {
        Self::submit(user, options, script).ends_as("COMPLETED")
    }

    /// Another job of the same user and folder, whose id is in the file `name`.
    pub(super) fn named_in(&self, name: &str) -> Self {
        Self { id: self.read(name).trim().into(), ..self.clone() }
    }

    /// What a line prints that the job's user runs in its folder, on the login host.
    #[track_caller]
    pub(super) fn shell(&self, line: &str) -> String {
        CLUSTER.shell(self.user, &self.folder, line).succeeds().stdout
    }

    #[track_caller]
    pub(super) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.join(name)).unwrap()
    }

    #[track_caller]
    pub(super) fn wait_for_output(&self, text: &str) {
        let output = || fs::read_to_string(self.folder.join("output")).unwrap_or_default();
        wait_until(&format!("job {} prints {text:?}", self.id), || output().contains(text));
    }

    /// Waits until the epilogs have run, and checks the job's state in Slurm and that none of ours is left.
    #[track_caller]
    pub(super) fn ends_as(self, state: &str) -> Self {
        let squeue = format!("squeue --noheader --jobs {} --format %T", self.id);
        let states =
            self.shell(&format!(r#"while [ "$({squeue})" ]; do sleep 0.3; done; {squeue} --states all"#));
        assert_eq!(BTreeSet::from_iter(states.lines()), [state].into(), "{}", self.read("output"));

        let is_the_jobs = |entry: &DirEntry| self.is_named_by(&entry.file_name().to_string_lossy(), "_.");
        let spools = WalkDir::new(CLUSTER.path("shm")).min_depth(3).max_depth(3).into_iter().flatten();
        assert_eq!(
            Vec::from_iter(spools.filter(is_the_jobs).map(DirEntry::into_path)),
            [""; 0].map(PathBuf::from)
        );
        self
    }

    /// The names in the job's folder, but for those that every job has.
    pub(super) fn files(&self) -> BTreeSet<String> {
        let names = fs::read_dir(&self.folder).unwrap().map(|entry| entry.unwrap().file_name());
        let names = names.map(|name| name.into_string().unwrap());
        names.filter(|name| !["write", "script", "output"].contains(&&name[..])).collect()
    }

    /// Its logs in the site's folder, by their names.
    pub(super) fn log_paths(&self) -> Vec<PathBuf> {
        let files = WalkDir::new(CLUSTER.path("logs").join(self.user)).into_iter().flatten();
        let is_the_jobs = |entry: &DirEntry| {
            entry.file_name().to_string_lossy().rsplit('_').nth(2).is_some_and(|id| self.is_named_by(id, "."))
        };
        files.filter(is_the_jobs).map(DirEntry::into_path).collect()
    }

    /// Those logs, joined. There must be `count`, of one job that has Slurm's id, and open to the collectors alone.
    #[track_caller]
    pub(super) fn logs(&self, count: usize) -> Log {
        let paths = self.log_paths();
        assert_eq!(paths.len(), count, "{paths:#?}\n{}", self.read("output"));
        for file in paths.iter().map(|path| path.metadata().unwrap()) {
            assert_eq!((file.mode() & 0o777, file.gid()), (0o640, COLLECTORS));
        }
        let log = Log::join(paths.iter().map(|path| intact(path)));
        assert_eq!(job_ids(&log), [self.id.clone()].into());
        log
    }

    fn is_named_by(&self, name: &str, separators: &str) -> bool {
        name.split(|letter| separators.contains(letter)).next() == Some(&self.id)
    }
}

#[track_caller]
pub(super) fn intact(path: &Path) -> Log {
    let log = Log::open(path).unwrap();
    assert!(log.damage.is_empty(), "{}: {:?}", path.display(), log.damage);
    log
}

pub(super) fn job_ids(log: &Log) -> BTreeSet<String> {
    log.runs.iter().map(|run| run.info.job_id.to_string()).collect()
}

/// The bytes written to each file that `glob` matches, in the order of their names.
#[track_caller]
pub(super) fn written(log: &Log, glob: &str) -> Vec<i64> {
    Records::matching(log, glob).by_name("POSIX_BYTES_WRITTEN").into_values().collect()
}

/// The processes that ran `program`.
pub(super) fn processes<'l>(log: &'l Log, program: &str) -> Vec<&'l Process> {
    let runs = log.runs.iter().filter(|run| run.info.command[0].ends_with(program.as_bytes()));
    runs.flat_map(|run| &run.processes).collect()
}

/// The host of each process that ran `program`, sorted.
pub(super) fn hosts(log: &Log, program: &str) -> Vec<String> {
    let mut hosts = Vec::from_iter(processes(log, program).iter().map(|process| process.host.to_string()));
    hosts.sort();
    hosts
}

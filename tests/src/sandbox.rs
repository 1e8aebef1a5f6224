//! The private folders and environment of one test.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{env, fs};

use tempfile::TempDir;
use walkdir::{DirEntry, WalkDir};

use crate::paths::cli_path;
use crate::process::{Outcome, Process, TIME_LIMIT};

/// A working folder with log, state and temporary folders beside it. Clones share them, and the last
/// to go removes them, unless `IOTRACE_TEST_KEEP` is set.
#[derive(Clone, Debug)]
pub struct Sandbox {
    root: Arc<TempDir>,
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::new()
    }
}

impl Sandbox {
    pub fn new() -> Self {
        let keep = env::var_os("IOTRACE_TEST_KEEP").is_some();
        let parent = env::temp_dir().canonicalize().expect("the temporary folder exists");
        let root = tempfile::Builder::new().prefix("iotrace-test-").disable_cleanup(keep).tempdir_in(parent);
        let sandbox = Self { root: Arc::new(root.expect("the temporary folder is writable")) };
        for folder in [sandbox.work_dir(), sandbox.log_dir(), sandbox.state_dir(), sandbox.temp_dir()] {
            fs::create_dir(folder).expect("the sandbox is writable");
        }
        if keep {
            eprintln!("keeping {}", sandbox.root.path().display());
        }
        sandbox
    }

    /// Where commands start.
    pub fn work_dir(&self) -> PathBuf {
        self.root.path().join("work")
    }

    /// `IOTRACE_LOGDIR`.
    pub fn log_dir(&self) -> PathBuf {
        self.root.path().join("logs")
    }

    /// `IOTRACE_STATEDIR`.
    pub fn state_dir(&self) -> PathBuf {
        self.root.path().join("state")
    }

    /// `TMPDIR`. Launchers that start at the same moment trip over each other in a shared one.
    fn temp_dir(&self) -> PathBuf {
        self.root.path().join("tmp")
    }

    /// The path of `name` in the working folder.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.work_dir().join(name)
    }

    /// Put a file in the working folder, with the folders that lead to it.
    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().expect("a file has a folder")).expect("the sandbox is writable");
        fs::write(&path, contents).expect("the sandbox is writable");
        path
    }

    /// The text of a file in the working folder.
    #[track_caller]
    pub fn read(&self, name: impl AsRef<Path>) -> String {
        let path = self.path(name);
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    /// The size of a file in the working folder.
    #[track_caller]
    pub fn size(&self, name: impl AsRef<Path>) -> i64 {
        let path = self.path(name);
        fs::metadata(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display())).len() as i64
    }

    /// The logs in the log folder and below it, sorted.
    pub fn log_paths(&self) -> Vec<PathBuf> {
        let mut files = files_below(&self.log_dir());
        files.retain(|file| file.extension().is_some_and(|extension| extension == "iotrace"));
        files
    }

    /// The files in the state folder and below it, sorted.
    pub fn spooled_paths(&self) -> Vec<PathBuf> {
        files_below(&self.state_dir())
    }

    /// Those of them that are the states of processes.
    pub fn state_paths(&self) -> Vec<PathBuf> {
        let mut files = self.spooled_paths();
        files.retain(|file| file.extension().is_some_and(|extension| extension == "state"));
        files
    }

    /// The only log in the log folder.
    #[track_caller]
    pub fn log_path(&self) -> PathBuf {
        let mut logs = self.log_paths();
        assert!(logs.len() == 1, "expected one log, found {logs:?}");
        logs.remove(0)
    }

    /// Run `iotrace` here, whatever its exit status.
    #[track_caller]
    pub fn cli<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Outcome {
        self.tool(cli_path(), args)
    }

    /// Run any program here, untraced, whatever its exit status.
    #[track_caller]
    pub fn tool<S: AsRef<OsStr>>(
        &self,
        program: impl AsRef<OsStr>,
        args: impl IntoIterator<Item = S>,
    ) -> Outcome {
        let mut command = self.command(program);
        command.args(args);
        Process::start(command).finish(TIME_LIMIT)
    }

    /// A command that starts here, free of the settings of whoever runs the tests.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in env::vars_os() {
            let prefixes = ["IOTRACE_", "SLURM_", "PBS_", "LSB_", "FLUX_", "LD_PRELOAD"];
            if prefixes.iter().any(|prefix| name.as_encoded_bytes().starts_with(prefix.as_bytes())) {
                command.env_remove(name);
            }
        }
        command
            .current_dir(self.work_dir())
            // Cargo puts the build folder here, which would hide a missing rpath.
            .env_remove("LD_LIBRARY_PATH")
            .env("PWD", self.work_dir())
            .env("TMPDIR", self.temp_dir())
            .env("XDG_CACHE_HOME", self.temp_dir())
            .env("IOTRACE_LOGDIR", self.log_dir())
            .env("IOTRACE_STATEDIR", self.state_dir());
        command
    }
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().flatten();
    entries.map(DirEntry::into_path).filter(|path| !path.is_dir()).collect()
}

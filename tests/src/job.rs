//! A run while it lasts, and after it has ended.

use std::io::Write;
use std::ops::Deref;
use std::time::Duration;

use rustix::process::{Signal, kill_process, kill_process_group};

use crate::process::{Outcome, Process, wait_until};
use crate::sandbox::Sandbox;

/// A job that has started. It derefs to its [`Sandbox`], and dropping it ends the job.
pub struct Running {
    process: Process,
    sandbox: Sandbox,
    time_limit: Duration,
}

impl Running {
    pub(crate) fn new(process: Process, sandbox: Sandbox, time_limit: Duration) -> Self {
        Self { process, sandbox, time_limit }
    }

    /// The id of the first process, and of its process group.
    pub fn pid(&self) -> u32 {
        self.process.child.id()
    }

    /// Whether the first process has ended. It stays a zombie until [`Running::wait`].
    pub fn has_exited(&self) -> bool {
        self.process.has_exited()
    }

    /// What the job has printed on its standard output so far.
    pub fn stdout(&self) -> String {
        self.process.stdout.text()
    }

    /// Wait until the job has printed `text` on its standard output.
    #[track_caller]
    pub fn wait_for_output(&self, text: &str) {
        wait_until(&format!("the job prints {text:?}"), || {
            self.process.stdout.is_over() || self.stdout().contains(text)
        });
        assert!(self.stdout().contains(text), "the job ended without printing {text:?}");
    }

    /// Write to the job's standard input, which stays open until [`Running::wait`].
    pub fn send(&mut self, input: impl AsRef<[u8]>) {
        let stdin = self.process.child.stdin.as_mut().expect("stdin is piped");
        stdin.write_all(input.as_ref()).expect("the job reads its input");
    }

    /// Signal the first process alone, as `kill` would.
    pub fn signal(&self, signal: Signal) {
        kill_process(self.process.pid(), signal).expect("the process is ours");
    }

    /// Signal the whole process group, as a terminal would.
    pub fn signal_group(&self, signal: Signal) {
        kill_process_group(self.process.pid(), signal).expect("the group is ours");
    }

    /// Wait for the job and every descendant that holds its output, whatever the exit status.
    #[track_caller]
    pub fn wait(self) -> Job {
        let outcome = self.process.finish(self.time_limit);
        assert!(!outcome.stderr.contains("check failed"), "the program saw something wrong\n{outcome}");
        Job { outcome, sandbox: self.sandbox }
    }
}

impl Deref for Running {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

/// A job that has ended. It derefs to its [`Sandbox`].
pub struct Job {
    pub outcome: Outcome,
    sandbox: Sandbox,
}

impl Job {
    /// Turn the state that dead processes left into logs.
    #[track_caller]
    pub fn recovered(self) -> Self {
        self.cli(["recover"]).succeeds();
        self
    }
}

impl Deref for Job {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

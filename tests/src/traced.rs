//! Describes one traced run: what to start, on how many ranks, and how the library gets in.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::emulation;
use crate::job::{Job, Running};
use crate::paths::{cli_path, library_path};
use crate::process::{Process, TIME_LIMIT};
use crate::program::Program;
use crate::sandbox::Sandbox;
use crate::stack::Stack;

#[derive(Clone)]
enum Target {
    Source(Program),
    Executable(OsString),
}

#[derive(Clone)]
enum Injection {
    Preload,
    /// `iotrace run` with these options.
    Run(Vec<OsString>),
    /// Preloaded after the launcher.
    Ranks,
    Bare,
}

/// A run that has not started. By default the library is preloaded, in a new [`Sandbox`].
#[derive(Clone)]
#[must_use = "nothing happens until it is run"]
pub struct Traced {
    target: Target,
    args: Vec<OsString>,
    launcher: Vec<String>,
    injection: Injection,
    environment: Vec<(OsString, Option<OsString>)>,
    sandbox: Option<Sandbox>,
    time_limit: Duration,
}

impl Traced {
    /// A source to compile, as for [`Program::new`].
    pub fn program(source: impl AsRef<Path>) -> Self {
        Self::new(Target::Source(Program::new(source)))
    }

    /// An installed or already built program.
    pub fn command(program: impl AsRef<OsStr>) -> Self {
        Self::new(Target::Executable(program.as_ref().into()))
    }

    /// A line for `sh -c`.
    pub fn shell(line: impl AsRef<OsStr>) -> Self {
        Self::command("sh").arg("-c").arg(line)
    }

    fn new(target: Target) -> Self {
        Self {
            target,
            args: Vec::new(),
            launcher: Vec::new(),
            injection: Injection::Preload,
            environment: Vec::new(),
            sandbox: None,
            time_limit: TIME_LIMIT,
        }
    }

    /// See [`Program::flags`].
    pub fn flags<S: Into<String>>(self, flags: impl IntoIterator<Item = S>) -> Self {
        self.compiled(|program| program.flags(flags))
    }

    /// See [`Program::hdf5`].
    pub fn hdf5(self) -> Self {
        self.compiled(Program::hdf5)
    }

    /// Start `ranks` copies with this MPI's launcher, and compile a source against it.
    pub fn mpi(mut self, stack: &Stack, ranks: u32) -> Self {
        self.launcher = stack.launcher(ranks);
        self.envs(stack.environment()).compiled(|program| program.mpi(stack))
    }

    fn compiled(mut self, change: impl FnOnce(Program) -> Program) -> Self {
        if let Target::Source(program) = self.target {
            self.target = Target::Source(change(program));
        }
        self
    }

    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    pub fn args<S: AsRef<OsStr>>(mut self, args: impl IntoIterator<Item = S>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().into()));
        self
    }

    /// Set a variable. This overrides the harness's own choice, even of `LD_PRELOAD`.
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.environment.push((name.as_ref().into(), Some(value.as_ref().into())));
        self
    }

    pub fn envs<N: AsRef<OsStr>, V: AsRef<OsStr>>(self, variables: impl IntoIterator<Item = (N, V)>) -> Self {
        variables.into_iter().fold(self, |traced, (name, value)| traced.env(name, value))
    }

    pub fn env_remove(mut self, name: impl AsRef<OsStr>) -> Self {
        self.environment.push((name.as_ref().into(), None));
        self
    }

    /// Go through `iotrace run --` and set no preload.
    pub fn through_run(self) -> Self {
        self.through_run_with::<&str>([])
    }

    /// Go through `iotrace run OPTIONS --` and set no preload.
    pub fn through_run_with<S: AsRef<OsStr>>(mut self, options: impl IntoIterator<Item = S>) -> Self {
        self.injection = Injection::Run(options.into_iter().map(|option| option.as_ref().into()).collect());
        self
    }

    /// Preload in the ranks but not in their launcher, as when the program is linked with the library.
    pub fn in_ranks_only(mut self) -> Self {
        self.injection = Injection::Ranks;
        self
    }

    /// Set no preload: for comparison, or for a program that is linked with the library.
    pub fn bare(mut self) -> Self {
        self.injection = Injection::Bare;
        self
    }

    /// Run in a sandbox that holds input files, or other runs.
    pub fn inside(mut self, sandbox: &Sandbox) -> Self {
        self.sandbox = Some(sandbox.clone());
        self
    }

    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.time_limit = limit;
        self
    }

    /// Run to the end, and fail the test unless the exit status is 0.
    #[track_caller]
    pub fn run(self) -> Job {
        let job = self.run_to_any_end();
        assert!(job.outcome.status.success(), "the job failed\n{}", job.outcome);
        job
    }

    /// Run to the end, whatever the exit status. A hang or a failed `CHECK` still fails the test.
    #[track_caller]
    pub fn run_to_any_end(self) -> Job {
        self.spawn().wait()
    }

    /// Start, and leave the test to act meanwhile.
    #[track_caller]
    pub fn spawn(self) -> Running {
        let sandbox = self.sandbox.clone().unwrap_or_default();
        Running::new(Process::start(self.to_command(&sandbox)), sandbox, self.time_limit)
    }

    #[track_caller]
    fn to_command(&self, sandbox: &Sandbox) -> Command {
        let mut words: Vec<OsString> = Vec::new();
        if let Injection::Run(options) = &self.injection {
            words.extend([cli_path().into(), "run".into()]);
            words.extend(options.iter().cloned());
            words.push("--".into());
        }
        words.extend(self.launcher.iter().map(Into::into));
        if matches!(self.injection, Injection::Ranks) {
            words.extend(["env".into(), format!("LD_PRELOAD={}", library_path().display()).into()]);
        }
        let preload = matches!(self.injection, Injection::Preload);
        let emulator = emulation::emulator(preload);
        words.extend(emulator.iter().flatten().cloned());
        words.push(match &self.target {
            Target::Source(program) => program.build().into(),
            Target::Executable(name) => name.clone(),
        });

        let mut command = sandbox.command(&words[0]);
        command.args(&words[1..]).args(&self.args);
        if preload && emulator.is_none() {
            command.env("LD_PRELOAD", library_path());
        }
        for (name, value) in &self.environment {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }
}

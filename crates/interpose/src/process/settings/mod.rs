//! The `IOTRACE_*` variables. A value that makes no sense is named in a warning, and its default is used.

mod environment;
mod tracked_paths;

use std::time::Duration;

use iotrace_counters::{Text, glob, size};
use iotrace_live::Job;
use iotrace_live::launch::is_in_task_prolog;
use iotrace_live::state::State;
use iotrace_live::system::base_name;
use rustix::process::{Resource, getrlimit};
use rustix::time::ClockId;

use self::environment::MAX_COMMAND_LEN;
use crate::sys::clock;

pub(crate) use environment::Environment;
pub(crate) use tracked_paths::TrackedPaths;

pub(crate) struct Settings {
    pub(crate) command: Vec<Text>,
    pub(crate) job: Job,
    pub(crate) tracked_paths: TrackedPaths,
    pub(crate) memory: usize,
    pub(crate) finalize_timeout: Option<Duration>,
    pub(crate) trace: bool,
    pub(crate) takes_stacks: bool,
    pub(crate) only_mpi: bool,
    pub(crate) skipped: bool,
    pub(crate) allow_cycles: bool,
    /// The variables whose values were not understood.
    pub(crate) ignored: Vec<&'static str>,
}

impl Settings {
    /// `None` if tracing is disabled. No other process has the number `unique`.
    pub(crate) fn read(command: Vec<Text>, environment: &Environment, unique: u64) -> Option<Self> {
        let mut reader = Reader { environment, ignored: Vec::new() };
        if reader.switch("IOTRACE_DISABLE") || is_in_task_prolog(&|name| environment.get(name)) {
            return None;
        }
        let now = clock::nanos(ClockId::Realtime);
        let job = Job::read(&|name| environment.get(name), now, unique, &mut reader.ignored);
        let program = command.first().map_or(&[][..], |program| base_name(program));
        let is_program = |pattern: &Vec<u8>| {
            glob::matches(pattern, program)
                || command.first().is_some_and(|path| glob::matches(pattern, path))
        };
        Some(Self {
            tracked_paths: TrackedPaths::new(
                &reader.list("IOTRACE_INCLUDE"),
                &reader.list("IOTRACE_EXCLUDE"),
                &job.directory,
                environment.get("TMPDIR"),
            ),
            memory: reader
                .text("IOTRACE_MEMORY", size::parse_memory)
                .unwrap_or_else(default_memory)
                .clamp(*State::MEMORY.start(), *State::MEMORY.end()),
            finalize_timeout: reader.text("IOTRACE_FINALIZE_TIMEOUT", parse_seconds),
            trace: reader.switch("IOTRACE_TRACE"),
            takes_stacks: reader.text("IOTRACE_STACKS", parse_switch).unwrap_or(true),
            only_mpi: reader.switch("IOTRACE_ONLY_MPI"),
            skipped: reader.list("IOTRACE_SKIP_PROGRAMS").iter().any(is_program),
            allow_cycles: !reader.switch("IOTRACE_KERNEL_CLOCK"),
            ignored: reader.ignored,
            job,
            command: shortened(command),
        })
    }

    pub(crate) fn program(&self) -> &[u8] {
        self.command.first().map_or(&[], |program| base_name(program))
    }

    /// Tells children the job and where its logs and states go, wherever they start.
    pub(crate) fn export(&self, environment: &mut Environment) {
        for (name, value) in self.job.exports() {
            match value {
                Some(value) => environment.set(name, &value),
                None => environment.unset(name),
            }
        }
    }
}

/// Under a limit on address space we take a small share, since the program may need all the rest.
fn default_memory() -> usize {
    let limits =
        [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current);
    limits.map(|limit| (limit / 32) as usize).fold(128 << 20, usize::min)
}

struct Reader<'a> {
    environment: &'a Environment,
    ignored: Vec<&'static str>,
}

impl<'a> Reader<'a> {
    fn parsed<T>(&mut self, name: &'static str, parse: impl FnOnce(&'a [u8]) -> Option<T>) -> Option<T> {
        let parsed = parse(self.environment.get(name)?);
        self.ignored.extend(parsed.is_none().then_some(name));
        parsed
    }

    fn text<T>(&mut self, name: &'static str, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        self.parsed(name, |value| parse(&str::from_utf8(value).ok()?.trim().to_ascii_lowercase()))
    }

    fn switch(&mut self, name: &'static str) -> bool {
        self.text(name, parse_switch).unwrap_or(false)
    }

    fn list(&mut self, name: &'static str) -> Vec<Vec<u8>> {
        self.parsed(name, |value| (value.len() <= 16 << 10).then(|| glob::list(value))).unwrap_or_default()
    }
}

fn parse_switch(text: &str) -> Option<bool> {
    match text {
        "1" | "true" | "yes" | "on" => Some(true),
        "0" | "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

fn parse_seconds(text: &str) -> Option<Duration> {
    const A_YEAR: f64 = 365.0 * 86_400.0;
    let seconds =
        text.trim_end_matches('s').trim_end().parse::<f64>().ok().filter(|seconds| *seconds >= 0.0)?;
    Duration::try_from_secs_f64(seconds.min(A_YEAR)).ok()
}

fn shortened(mut command: Vec<Text>) -> Vec<Text> {
    let mut room = MAX_COMMAND_LEN;
    let fitting = command
        .iter()
        .take_while(|argument| room.checked_sub(argument.len() + 1).map(|left| room = left).is_some());
    let fitting = fitting.count();
    if let Some(last) = command.get_mut(fitting) {
        last.0.truncate(room);
        last.0.extend(b"...");
        command.truncate(fitting + 1);
    }
    command
}

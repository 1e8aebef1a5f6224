//! The `IOTRACE_*` variables. A value that makes no sense is named in a warning, and its default is used.

mod environment;
pub(crate) mod glob;
mod scope;

use std::time::Duration;

use iotrace_counters::Text;
use iotrace_counters::state::State;
use iotrace_live::{Destination, Scheduled, default_state_folder, expand_folder};
use rustix::time::ClockId;

pub(crate) use environment::Environment;
pub(crate) use scope::Scope;

use crate::clock;

/// The most of a command line that a log keeps.
const MAX_COMMAND_LEN: usize = 16 << 10;
const MAX_PATH_LEN: usize = 4000;

pub(crate) struct Settings {
    pub(crate) command: Vec<Text>,
    pub(crate) job_id: Text,
    /// Neither a parent nor a scheduler gave the id.
    pub(crate) starts_job: bool,
    /// Where the job's first traced process started.
    pub(crate) directory: Text,
    pub(crate) destination: Destination,
    pub(crate) state_folder: Text,
    pub(crate) chose_state_folder: bool,
    pub(crate) scope: Scope,
    pub(crate) memory: usize,
    pub(crate) finalize_timeout: Duration,
    pub(crate) trace: bool,
    pub(crate) only_mpi: bool,
    pub(crate) skipped: bool,
    pub(crate) allow_cycles: bool,
    /// The variables whose values were not understood.
    pub(crate) ignored: Vec<&'static str>,
}

impl Settings {
    /// `None` if tracing is disabled.
    pub(crate) fn read(command: Vec<Text>, environment: &Environment) -> Option<Self> {
        let mut reader = Reader { environment, ignored: Vec::new() };
        if reader.switch("IOTRACE_DISABLE") {
            return None;
        }
        let here = rustix::process::getcwd(Vec::new()).map_or(b"/".to_vec(), |path| path.into_bytes());
        let mut path = |name| reader.parsed(name, |value| absolute(value, &here));
        let directory = path("IOTRACE_JOB_DIR").unwrap_or_else(|| here[..].into());
        let (file, state_folder) = (path("IOTRACE_LOGFILE"), path("IOTRACE_STATEDIR"));
        let uid = rustix::process::getuid().as_raw().to_string();
        let user = environment.get("USER").or_else(|| environment.get("LOGNAME")).unwrap_or(uid.as_bytes());
        let expanded = |template: &[u8]| {
            absolute(&expand_folder(template, clock::nanos(ClockId::Realtime), user), &here)
        };
        let folder = reader.parsed("IOTRACE_LOGDIR", expanded).unwrap_or_else(|| directory.clone());
        let mode = reader
            .text("IOTRACE_LOGMODE", |text| u32::from_str_radix(text, 8).ok().filter(|&mode| mode <= 0o777));
        let program = command.first().map_or(&[][..], |program| base_name(program));
        let is_program = |pattern| {
            glob::matches(pattern, program)
                || command.first().is_some_and(|path| glob::matches(pattern, path))
        };
        let inherited = reader.parsed("IOTRACE_JOB_ID", |id| (id.len() <= 255).then(|| id.into()));
        let given_id = inherited.or_else(|| scheduled_job_id(environment));
        Some(Self {
            starts_job: given_id.is_none(),
            job_id: given_id
                .unwrap_or_else(|| format!("{:010x}", crate::launch::job_number(environment) >> 24).into()),
            destination: Destination { folder, file, mode: mode.unwrap_or(0o600) },
            chose_state_folder: state_folder.is_some(),
            state_folder: state_folder.unwrap_or_else(default_state_folder),
            scope: Scope::new(
                &reader.list("IOTRACE_INCLUDE"),
                &reader.list("IOTRACE_EXCLUDE"),
                &directory,
                environment.get("TMPDIR"),
            ),
            memory: reader
                .text("IOTRACE_MEMORY", parse_size)
                .unwrap_or(128 << 20)
                .clamp(*State::MEMORY.start(), *State::MEMORY.end()),
            finalize_timeout: reader
                .text("IOTRACE_FINALIZE_TIMEOUT", parse_seconds)
                .unwrap_or(Duration::from_secs(300)),
            trace: reader.switch("IOTRACE_TRACE"),
            only_mpi: reader.switch("IOTRACE_ONLY_MPI"),
            skipped: reader.list("IOTRACE_SKIP_PROGRAMS").into_iter().any(is_program),
            allow_cycles: !reader.switch("IOTRACE_KERNEL_CLOCK"),
            ignored: reader.ignored,
            directory,
            command: shortened(command),
        })
    }

    pub(crate) fn program(&self) -> &[u8] {
        self.command.first().map_or(&[], |program| base_name(program))
    }

    /// Tells children the job and where its logs and states go, wherever they start.
    pub(crate) fn export(&self, environment: &mut Environment) {
        let escaped: Vec<_> = self.destination.folder.split(|&byte| byte == b'%').collect();
        environment.set("IOTRACE_LOGDIR", &escaped.join(&b"%%"[..]));
        environment.set("IOTRACE_JOB_ID", &self.job_id);
        environment.set("IOTRACE_JOB_DIR", &self.directory);
        if let Some(file) = &self.destination.file {
            environment.set("IOTRACE_LOGFILE", file);
        }
        if self.chose_state_folder {
            environment.set("IOTRACE_STATEDIR", &self.state_folder);
        }
    }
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
        let parse = |text: &str| match text {
            "1" | "true" | "yes" | "on" => Some(true),
            "0" | "false" | "no" | "off" => Some(false),
            _ => None,
        };
        self.text(name, parse).unwrap_or(false)
    }

    /// Entries are separated by colons or commas.
    fn list(&mut self, name: &'static str) -> Vec<&'a [u8]> {
        let entries = |value: &'a [u8]| value.split(|byte| b":,".contains(byte)).map(<[u8]>::trim_ascii);
        let parse = |value: &'a [u8]| {
            (value.len() <= 16 << 10).then(|| entries(value).filter(|entry| !entry.is_empty()).collect())
        };
        self.parsed(name, parse).unwrap_or_default()
    }
}

pub(crate) fn base_name(path: &[u8]) -> &[u8] {
    path.rsplit(|&byte| byte == b'/').next().unwrap_or(path)
}

fn absolute(path: &[u8], here: &[u8]) -> Option<Text> {
    let base = if path.starts_with(b"/") { &[][..] } else { here };
    let parts = [base, path].into_iter().flat_map(|path| path.split(|&byte| byte == b'/'));
    let mut joined: Vec<u8> = parts
        .filter(|part| !matches!(part, [] | [b'.']))
        .flat_map(|part| b"/".iter().chain(part))
        .copied()
        .collect();
    if joined.is_empty() {
        joined.push(b'/');
    }
    (joined.len() <= MAX_PATH_LEN).then_some(Text(joined))
}

/// `64M`, `64 MB` and `64MiB` all mean 64 × 2²⁰ bytes.
fn parse_size(text: &str) -> Option<usize> {
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let unit = unit.trim_start().trim_end_matches('b').trim_end_matches('i');
    digits
        .parse::<usize>()
        .ok()?
        .checked_mul(1 << (10 * ["", "k", "m", "g"].iter().position(|&known| known == unit)?))
}

fn parse_seconds(text: &str) -> Option<Duration> {
    const A_YEAR: f64 = 365.0 * 86_400.0;
    let seconds =
        text.trim_end_matches('s').trim_end().parse::<f64>().ok().filter(|seconds| *seconds >= 0.0)?;
    Duration::try_from_secs_f64(seconds.min(A_YEAR)).ok()
}

fn scheduled_job_id(environment: &Environment) -> Option<Text> {
    Scheduled::of(&|name| environment.get(name)).map(|job| job.id()).filter(|id| id.len() <= 255)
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

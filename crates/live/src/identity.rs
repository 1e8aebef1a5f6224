//! What a state says of its process, and whether that process is still alive.

use iotrace_counters::state::{State, View};
use iotrace_counters::{NANOS_PER_SECOND, Text};
use rustix::fs::OFlags;
use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Destination;
use crate::system::{self, Fd};
use iotrace_logfmt::{Ending, Fact, RunInfo, Traffic, payload};

/// Something that the library keeps in the state for whoever writes the log.
pub trait Keep: Serialize + DeserializeOwned {
    const LABEL: u8;

    /// False if the state has no room.
    fn keep_in(&self, state: &State) -> bool {
        state.keep(Self::LABEL, &payload::encode(self))
    }

    /// Oldest first.
    fn kept_in(view: View) -> impl Iterator<Item = Self> {
        view.kept(Self::LABEL).filter_map(payload::decode)
    }
}

/// Kept again when the process becomes a rank; the last one counts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Identity {
    /// Without mounts, which are read when the log is written.
    pub run: RunInfo,
    /// Becomes the [id](iotrace_logfmt::Process::id) of the process.
    pub id: u64,
    pub rank: u32,
    pub pid: u32,
    pub parent_pid: u32,
    pub machine: Machine,
    /// Nanoseconds since boot when the state was made. A later process with the same pid started after that.
    pub uptime: i64,
    pub destination: Destination,
}

/// Kept when the process begins to write its log.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Farewell {
    pub ending: Ending,
    /// Unix time in nanoseconds.
    pub end: i64,
    pub kernel: Option<Traffic>,
}

impl Keep for Identity {
    const LABEL: u8 = 1;
}

impl Keep for Farewell {
    const LABEL: u8 = 2;
}

impl Keep for Vec<Fact> {
    const LABEL: u8 = 3;
}

/// Where a pid has its meaning.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Machine {
    pub host: Text,
    /// Empty if unknown.
    pub boot_id: Text,
    /// 0 if unknown.
    pid_namespace: u64,
}

impl Machine {
    pub fn this() -> Self {
        let mut buffer = [0; 36];
        Self {
            host: rustix::system::uname().nodename().to_bytes().into(),
            boot_id: system::read_start(c"/proc/sys/kernel/random/boot_id", &mut buffer)
                .unwrap_or_default()
                .into(),
            pid_namespace: rustix::fs::stat(c"/proc/self/ns/pid").map_or(0, |stat| stat.st_ino),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    Alive,
    /// A zombie is dead, and so is a process of an earlier boot.
    Dead,
    /// It ran on another host or in another pid namespace, so there is no telling.
    Elsewhere,
}

impl Identity {
    pub fn life(&self, here: &Machine) -> Life {
        let there = &self.machine;
        let known = !here.boot_id.is_empty() && !there.boot_id.is_empty();
        if there.host != here.host {
            Life::Elsewhere
        } else if known && there.boot_id != here.boot_id {
            Life::Dead
        } else if there.pid_namespace != here.pid_namespace
            && there.pid_namespace * here.pid_namespace.min(1) != 0
        {
            Life::Elsewhere
        } else if self.is_running() {
            Life::Alive
        } else {
            Life::Dead
        }
    }

    fn is_running(&self) -> bool {
        let Some(pid) = i32::try_from(self.pid).ok().and_then(Pid::from_raw) else { return false };
        if test_kill_process(pid) == Err(Errno::SRCH) {
            return false;
        }
        let stat =
            Fd::open(format!("/proc/{}/stat", self.pid), OFlags::RDONLY).and_then(|fd| fd.read_to_end(4096));
        // In doubt it is alive: its state must not be taken from it.
        stat.ok().and_then(|stat| self.is_described_by(&stat)).unwrap_or(true)
    }

    fn is_described_by(&self, stat: &[u8]) -> Option<bool> {
        /// The unit of times in `/proc`, whatever the kernel's own.
        const TICKS_PER_SECOND: i64 = 100;
        // The program's name comes before the fields, and may hold blanks and brackets.
        let fields = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?;
        let fields: Vec<_> = fields.split_ascii_whitespace().collect();
        let (threads, started) = (fields.get(17)?.parse::<u32>().ok()?, fields.get(19)?.parse::<i64>().ok()?);
        // A process whose first thread has ended shows as a zombie while the others run.
        let zombie = matches!(fields[0], "Z" | "X") && threads <= 1;
        Some(!zombie && started.saturating_mul(NANOS_PER_SECOND / TICKS_PER_SECOND) <= self.uptime)
    }
}

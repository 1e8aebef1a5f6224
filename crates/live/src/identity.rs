//! What a state says of its process.

use iotrace_counters::Text;
use iotrace_logfmt::{Ending, Fact, Resources, RunInfo, Striping, Traffic, payload};
use rustix::process::{getppid, getuid};
use rustix::time::ClockId;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::state::{State, View};
use crate::{Destination, Job, Life, Machine, system};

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
    /// Unix time in nanoseconds.
    pub start: i64,
    /// Nanoseconds since boot when the state was made. A later process with the same pid started after that.
    pub uptime: i64,
    pub destination: Destination,
    /// The scheduler's name for the job, which under `iotrace run` is not the job's id. Empty if there is none.
    pub scheduler_job: Text,
}

impl Identity {
    /// Of this process, as a run of its own. `clock` reads one of the kernel's clocks.
    pub fn new(job: &Job, command: Vec<Text>, id: u64, clock: fn(ClockId) -> i64) -> Self {
        let (job_id, directory) = (job.id.clone(), job.directory.clone());
        Self {
            run: RunInfo {
                id,
                job_id,
                uid: getuid().as_raw(),
                command,
                directory,
                ranks: 1,
                ..RunInfo::default()
            },
            id,
            rank: 0,
            pid: system::pid(),
            parent_pid: getppid().map_or(0, |parent| parent.as_raw_nonzero().get() as u32),
            machine: Machine::this(),
            start: clock(ClockId::Realtime),
            uptime: clock(ClockId::Boottime),
            destination: job.destination.clone(),
            scheduler_job: job.scheduler_job.clone(),
        }
    }

    pub(crate) fn is_this_process(&self, here: &Machine) -> bool {
        self.pid == system::pid() && self.machine == *here
    }

    pub fn life(&self, here: &Machine) -> Life {
        here.life_of(&self.machine, self.pid, self.uptime)
    }
}

/// Kept when the process begins to write its log.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExitInfo {
    pub ending: Ending,
    /// Unix time in nanoseconds.
    pub end: i64,
    pub kernel: Option<Traffic>,
    pub resources: Option<Resources>,
}

impl Keep for Identity {
    const LABEL: u8 = 1;
}

impl Keep for ExitInfo {
    const LABEL: u8 = 2;
}

impl Keep for Vec<Fact> {
    const LABEL: u8 = 3;
}

impl Keep for Striping {
    const LABEL: u8 = 4;
}

//! Whether a process is still alive. In doubt it is: its state must not be taken from it.

use iotrace_counters::{NANOS_PER_SECOND, Text};
use rustix::fs::OFlags;
use rustix::io::Errno;
use rustix::process::{Pid, Signal, test_kill_process};
use serde::{Deserialize, Serialize};

use crate::system::{self, Fd};

/// Among the fields of `/proc/PID/stat` that follow the name.
const STATUS_FIELD: usize = 0;
const FLAGS_FIELD: usize = 6;
const START_FIELD: usize = 19;
const PENDING_FIELD: usize = 28;
const PF_EXITING: u64 = 0x4;
const PF_SIGNALED: u64 = 0x400;
/// The kernel turns any fatal signal into this one, for each thread.
const KILL_PENDING: u64 = 1 << (Signal::KILL.as_raw() - 1);
/// The unit of times in `/proc`, whatever the kernel's own.
const TICKS_PER_SECOND: i64 = 100;

/// Where a pid has its meaning.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Machine {
    pub host: Text,
    /// Empty if unknown.
    pub boot_id: Text,
    /// 0 if unknown.
    pub(crate) pid_namespace: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    Alive,
    /// So is a zombie, a process of an earlier boot, and one that is being killed: it runs no more code.
    Dead,
    /// It ran on another host or in another pid namespace, so its pid tells nothing.
    Elsewhere,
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

    /// Of the process that had `pid` on the machine `there`, `uptime` nanoseconds after it booted.
    pub(crate) fn life_of(&self, there: &Machine, pid: u32, uptime: i64) -> Life {
        let known = !self.boot_id.is_empty() && !there.boot_id.is_empty();
        if there.host != self.host {
            Life::Elsewhere
        } else if known && there.boot_id != self.boot_id {
            Life::Dead
        } else if there.pid_namespace != self.pid_namespace {
            Life::Elsewhere
        // One look could miss a thread that starts, or that `exec` renumbers, while we go through the others.
        } else if is_running(pid, uptime) || is_running(pid, uptime) {
            Life::Alive
        } else {
            Life::Dead
        }
    }
}

/// Whether any process here has this pid.
pub(crate) fn pid_exists(pid: u32) -> bool {
    let pid = i32::try_from(pid).ok().and_then(Pid::from_raw);
    pid.is_some_and(|pid| test_kill_process(pid) != Err(Errno::SRCH))
}

/// All threads count, since `exec` kills all but one, and any may exit alone.
fn is_running(pid: u32, uptime: i64) -> bool {
    let read = |path: String| Fd::open(path, OFlags::RDONLY)?.read_to_end(4096);
    let is_later = |stat: Vec<u8>| {
        let ticks = field(&stat, START_FIELD).and_then(|ticks| ticks.parse::<i64>().ok());
        ticks.is_some_and(|ticks| ticks.saturating_mul(NANOS_PER_SECOND / TICKS_PER_SECOND) > uptime)
    };
    let runs = |thread: &String| match read(format!("/proc/{pid}/task/{thread}/stat")) {
        Ok(stat) => is_ending(&stat) != Some(true),
        Err(error) => !matches!(error, Errno::NOENT | Errno::SRCH),
    };
    if !pid_exists(pid) || read(format!("/proc/{pid}/stat")).is_ok_and(is_later) {
        return false;
    }
    match system::names_in(format!("/proc/{pid}/task").as_bytes(), usize::MAX) {
        Ok(threads) => threads.iter().any(runs),
        Err(_) => pid_exists(pid),
    }
}

fn is_ending(stat: &[u8]) -> Option<bool> {
    let number = |index| field(stat, index)?.parse::<u64>().ok();
    Some(
        matches!(field(stat, STATUS_FIELD)?, "Z" | "X")
            || number(FLAGS_FIELD)? & (PF_SIGNALED | PF_EXITING) != 0
            || number(PENDING_FIELD)? & KILL_PENDING != 0,
    )
}

fn field(stat: &[u8], index: usize) -> Option<&str> {
    // The program's name comes before the fields, and may hold blanks and brackets.
    str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?.split_ascii_whitespace().nth(index)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_is_ending_from_when_the_signal_is_sent() {
        let with = |flags: u64, pending: u64| {
            let stat = format!("7 (a) b) D 1 7 7 0 -1 {flags} {}{pending} 0 0 0", "0 ".repeat(21));
            is_ending(stat.as_bytes()).unwrap()
        };
        assert!(!with(0x40_0000, 1 << (Signal::TERM.as_raw() - 1)));
        assert!(with(0x40_0000, 256) && with(0x40_0400, 0) && with(0x40_000c, 0));
    }
}

//! What this host says about the process that a state belongs to.

use std::path::Path;
use std::{fs, io};

use iotrace_live::{Identity, Life, Machine};
use rustix::process::{Pid, test_kill_process};

/// Among the fields of `/proc/PID/task/TID/stat` that follow the name: the kernel's flags, and the pending signals.
const FLAGS_FIELD: usize = 6;
const PENDING_FIELD: usize = 28;
const PF_EXITING: u64 = 0x4;
const PF_SIGNALED: u64 = 0x400;
/// The kernel turns any fatal signal into this one, for each thread.
const KILL_PENDING: u64 = 1 << (libc::SIGKILL - 1);

/// A process that was killed or is exiting is dead already, however long the kernel takes to clear it away: it runs
/// no more code.
pub(super) fn life(identity: &Identity, here: &Machine) -> Life {
    // One look could miss a thread that starts, or that `exec` renumbers, while we go through the others.
    match identity.life(here) {
        Life::Alive if is_dying(identity.pid) && is_dying(identity.pid) => Life::Dead,
        // It may have gone meanwhile.
        Life::Alive => identity.life(here),
        other => other,
    }
}

/// Whether a process on this host has the pid in a state's name. It need not be the one that made the state.
pub(super) fn exists_for(state: &Path) -> bool {
    let pid = state.file_name().and_then(|name| name.to_str()?.split_once('-')?.0.parse::<u32>().ok());
    pid.and_then(|pid| Pid::from_raw(pid.try_into().ok()?)).is_some_and(|pid| test_kill_process(pid).is_ok())
}

/// All threads count, since `exec` kills all but one, and any may exit alone. In doubt the answer is no.
fn is_dying(pid: u32) -> bool {
    let is_ending = |thread: io::Result<fs::DirEntry>| match thread
        .and_then(|thread| fs::read(thread.path().join("stat")))
    {
        Ok(stat) => says_ending(&stat) == Some(true),
        Err(error) => matches!(error.raw_os_error(), Some(libc::ENOENT | libc::ESRCH)),
    };
    fs::read_dir(format!("/proc/{pid}/task")).is_ok_and(|mut threads| threads.all(is_ending))
}

fn says_ending(stat: &[u8]) -> Option<bool> {
    // The name may hold blanks and brackets.
    let fields = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?;
    let field = |index| fields.split_ascii_whitespace().nth(index)?.parse::<u64>().ok();
    Some(field(FLAGS_FIELD)? & (PF_SIGNALED | PF_EXITING) != 0 || field(PENDING_FIELD)? & KILL_PENDING != 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_is_ending_from_when_the_signal_is_sent() {
        let with = |flags: u64, pending: u64| {
            let stat = format!("7 (a) b) D 1 7 7 0 -1 {flags} {}{pending} 0 0 0", "0 ".repeat(21));
            says_ending(stat.as_bytes()).unwrap()
        };
        assert!(!with(0x40_0000, 1 << (libc::SIGTERM - 1)));
        assert!(with(0x40_0000, 256) && with(0x40_0400, 0) && with(0x40_000c, 0));
    }
}

//! What this host says about the process that a state belongs to.

use std::fs;
use std::path::Path;

use iotrace_logfmt::live::{Identity, Life, Machine};
use rustix::process::{Pid, test_kill_process};

/// Among the fields of `/proc/PID/task/TID/stat` that follow the name: the kernel's flags, and the pending signals.
const FLAGS_FIELD: usize = 6;
const PENDING_FIELD: usize = 28;
const PF_EXITING: u64 = 0x4;
const PF_SIGNALED: u64 = 0x400;
/// The kernel turns any fatal signal into this one, for each thread.
const KILL_PENDING: u64 = 1 << (libc::SIGKILL - 1);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Thread {
    Running,
    Exiting,
    Killed,
}

/// A process that was killed is dead already, however long the kernel takes to clear it away: it runs no more code.
pub(super) fn life(identity: &Identity, here: &Machine) -> Life {
    match identity.life(here) {
        // It may have gone while we looked at its threads.
        Life::Alive if !is_killed(identity.pid) => identity.life(here),
        Life::Alive => Life::Dead,
        other => other,
    }
}

/// Whether a process on this host has the pid in a state's name. It need not be the one that made the state.
pub(super) fn exists_for(state: &Path) -> bool {
    let pid = state.file_name().and_then(|name| name.to_str()?.split_once('-')?.0.parse::<u32>().ok());
    pid.and_then(|pid| Pid::from_raw(pid.try_into().ok()?)).is_some_and(|pid| test_kill_process(pid).is_ok())
}

/// All threads count, since `exec` kills all but one, and any may exit alone. In doubt the answer is no.
fn is_killed(pid: u32) -> bool {
    let Ok(tasks) = fs::read_dir(format!("/proc/{pid}/task")) else { return false };
    let threads: Option<Vec<_>> =
        tasks.map(|task| thread(&fs::read(task.ok()?.path().join("stat")).ok()?)).collect();
    threads.is_some_and(|threads| threads.contains(&Thread::Killed) && !threads.contains(&Thread::Running))
}

fn thread(stat: &[u8]) -> Option<Thread> {
    // The name may hold blanks and brackets.
    let fields = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?;
    let field = |index| fields.split_ascii_whitespace().nth(index)?.parse::<u64>().ok();
    let (flags, pending) = (field(FLAGS_FIELD)?, field(PENDING_FIELD)?);
    Some(if flags & PF_SIGNALED != 0 || pending & KILL_PENDING != 0 {
        Thread::Killed
    } else if flags & PF_EXITING != 0 {
        Thread::Exiting
    } else {
        Thread::Running
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_is_killed_from_when_the_signal_is_sent() {
        let with = |flags: u64, pending: u64| {
            let stat = format!("7 (a) b) D 1 7 7 0 -1 {flags} {}{pending} 0 0 0", "0 ".repeat(21));
            thread(stat.as_bytes()).unwrap()
        };
        assert_eq!(with(0x40_0000, 1 << (libc::SIGTERM - 1)), Thread::Running);
        assert_eq!(with(0x40_0000, 256), Thread::Killed);
        assert_eq!(with(0x40_040c, 0), Thread::Killed);
        assert_eq!(with(0x40_000c, 0), Thread::Exiting);
    }
}

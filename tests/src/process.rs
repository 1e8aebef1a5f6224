//! Runs a command in its own process group, under a time limit, and collects what it prints.

use std::fmt;
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

/// Long enough for a heavily loaded machine: only a hang should reach it.
pub(crate) const TIME_LIMIT: Duration = Duration::from_secs(180);
/// How long a launcher gets to end its ranks, which have process groups of their own.
const GRACE: Duration = Duration::from_secs(5);

/// Wait for `condition`, and fail the test if it does not come true.
#[track_caller]
pub fn wait_until(what: &str, condition: impl FnMut() -> bool) {
    assert!(comes_true(TIME_LIMIT, condition), "gave up waiting until {what}");
}

/// Whether the process is gone, or a zombie whose threads have all ended.
pub fn is_dead(pid: i32) -> bool {
    std::fs::read(format!("/proc/{pid}/status")).map_or(true, |status| {
        let status = String::from_utf8_lossy(&status);
        status.contains("\nState:\tZ") && status.contains("\nThreads:\t1\n")
    })
}

fn comes_true(limit: Duration, mut condition: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() > limit {
            return false;
        }
        thread::sleep((start.elapsed() / 8).clamp(Duration::from_millis(1), Duration::from_millis(25)));
    }
    true
}

/// How a command ended and what it printed. Displays as all of that, for failure messages.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
    command: String,
}

impl Outcome {
    /// Fail the test unless the command exited with `code`.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert!(self.status.code() == Some(code), "expected exit status {code}\n{self}");
        self
    }

    /// Fail the test unless the command exited with 0.
    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    /// Fail the test unless the command ended and printed as it did in its `bare` run.
    #[track_caller]
    pub fn assert_same_as(&self, bare: &Self) {
        assert!(self.status == bare.status, "bare, it ends with {}\n{self}", bare.status);
        for (traced, bare) in [(&self.stdout, &bare.stdout), (&self.stderr, &bare.stderr)] {
            for (number, (traced, bare)) in (1..).zip(traced.lines().zip(bare.lines())) {
                assert_eq!(traced, bare, "line {number} differs between the traced run and the bare one");
            }
            assert_eq!(traced, bare, "the traced run and the bare one print different amounts");
        }
    }

    /// The standard output, read as JSON.
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("not JSON: {error}\n{self}"))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { status, stdout, stderr, command } = self;
        write!(f, "{command}\n{status}\n--- stdout\n{stdout}--- stderr\n{stderr}")
    }
}

/// A started command. Dropping it ends what is left of its process group.
pub(crate) struct Process {
    pub(crate) child: Child,
    pub(crate) stdout: Capture,
    stderr: Capture,
    command: String,
    status: Option<ExitStatus>,
}

impl Process {
    /// Start `command` with a pipe on each standard stream.
    #[track_caller]
    pub(crate) fn start(mut command: Command) -> Self {
        stop_ignoring_terminal_signals();
        let words = std::iter::once(command.get_program()).chain(command.get_args());
        let text = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
        command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot start {text}: {error}"));
        let stdout = Capture::of(child.stdout.take().expect("stdout is piped"));
        let stderr = Capture::of(child.stderr.take().expect("stderr is piped"));
        Self { child, stdout, stderr, command: text, status: None }
    }

    pub(crate) fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    /// Leaves the process a zombie, so that its id can't go to a stranger before we signal its group.
    pub(crate) fn has_exited(&self) -> bool {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        waitid(WaitId::Pid(self.pid()), options).expect("the child is ours").is_some()
    }

    /// Wait for the command, and for every descendant that still holds its output.
    #[track_caller]
    pub(crate) fn finish(mut self, limit: Duration) -> Outcome {
        drop(self.child.stdin.take());
        let ended = comes_true(limit, || self.has_exited() && self.stdout.is_over() && self.stderr.is_over());
        let outcome = Outcome {
            status: self.end_group(),
            stdout: self.stdout.text(),
            stderr: self.stderr.text(),
            command: self.command.clone(),
        };
        assert!(ended, "still running after {limit:?}\n{outcome}");
        outcome
    }

    fn end_group(&mut self) -> ExitStatus {
        if let Some(status) = self.status {
            return status;
        }
        // Signalling fails only when nobody is left to signal.
        if !self.has_exited() {
            let _ = kill_process_group(self.pid(), Signal::TERM);
            comes_true(GRACE, || self.has_exited());
        }
        let _ = kill_process_group(self.pid(), Signal::KILL);
        *self.status.insert(self.child.wait().expect("the child is ours"))
    }
}

/// A script that starts the tests in the background makes them ignore these, and their children would too.
#[allow(unsafe_code)]
fn stop_ignoring_terminal_signals() {
    for signal in [libc::SIGINT, libc::SIGQUIT] {
        // SAFETY: no handler is installed, and the tests have none that this could displace.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end_group();
    }
}

/// What has come through a pipe so far.
pub(crate) struct Capture {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl Capture {
    fn of(mut pipe: impl Read + Send + 'static) -> Self {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let sink = Arc::clone(&bytes);
        let reader = thread::spawn(move || {
            let mut piece = [0; 1 << 16];
            loop {
                match pipe.read(&mut piece) {
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    Ok(0) | Err(_) => break,
                    Ok(length) => sink.lock().unwrap().extend_from_slice(&piece[..length]),
                }
            }
        });
        Self { bytes, reader }
    }

    pub(crate) fn is_over(&self) -> bool {
        self.reader.is_finished()
    }

    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes.lock().unwrap()).into_owned()
    }
}

//! A real terminal to run the command in.

use iotrace_tests::{Outcome, Sandbox, cli_path, wait_until};

/// A tmux server of its own, in a sandbox, with one window of 120 by 30.
pub(crate) struct Terminal(Sandbox);

impl Terminal {
    /// `$0` in `line` is `iotrace`.
    pub(crate) fn start(sandbox: &Sandbox, line: &str) -> Self {
        let terminal = Self(sandbox.clone());
        let window = ["-f", "/dev/null", "new-session", "-d", "-x", "120", "-y", "30", "sh", "-c", line];
        terminal.tmux(&[&window[..], &[cli_path().to_str().unwrap()]].concat()).succeeds();
        terminal
    }

    pub(crate) fn tmux(&self, words: &[&str]) -> Outcome {
        self.0.tool("tmux", [&["-S", "tmux.socket"], words].concat())
    }

    pub(crate) fn press(&self, keys: &[&str]) {
        self.tmux(&[&["send-keys"], keys].concat()).succeeds();
    }

    #[track_caller]
    pub(crate) fn wait_for(&self, what: &str, shows: impl Fn(&str) -> bool) {
        wait_until(&format!("the screen shows {what}"), || {
            shows(&self.tmux(&["capture-pane", "-p"]).succeeds().stdout)
        });
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

//! Tells MPI launchers and their helpers, which are not traced, from the programs that they start.

use iotrace_live::launch::Role;

use super::settings::{Environment, Settings};

/// Names a variable that the launcher gives its ranks. Its children without that one are helpers, such as `ssh`.
pub(crate) const RANK_MARK: &str = "IOTRACE_RANK_MARK";

/// Whether this process is there to start ranks, and so is not traced.
pub(crate) fn is_launcher(settings: &Settings, environment: &Environment) -> bool {
    let mark = environment.get(RANK_MARK).and_then(|name| str::from_utf8(name).ok());
    role(settings).is_some() || mark.is_some_and(|name| environment.get(name).is_none())
}

/// Whether this process is what the user ran to start a launch.
pub(crate) fn is_starter(settings: &Settings) -> bool {
    role(settings) == Some(Role::Starter)
}

/// Whether this process starts the ranks of one host.
pub(crate) fn is_daemon(settings: &Settings) -> bool {
    role(settings) == Some(Role::Daemon)
}

/// Whether this process may ask a scheduler for a job, and then lasts for as long as that.
pub(crate) fn waits_for_allocation(settings: &Settings) -> bool {
    let subcommand = settings.command.get(1).map(|word| &word[..]);
    matches!((settings.program(), subcommand), (b"srun" | b"salloc", _) | (b"flux", Some(b"run" | b"alloc")))
}

/// Intel's `mpirun` is a script, so the file that was executed says more than the shell's name.
fn role(settings: &Settings) -> Option<Role> {
    let script = Role::of(Environment::executed_file()).filter(|&role| role == Role::Starter);
    Role::of(settings.program()).or(script)
}

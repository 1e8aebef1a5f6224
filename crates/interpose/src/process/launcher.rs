//! Tells MPI launchers and their helpers, which are not traced, from the programs that they start.

use iotrace_live::launch::Role;

use super::settings::{Environment, Settings};

/// Names a variable that the launcher gives its ranks. Its children without that one are helpers, such as `ssh`.
pub(crate) const RANK_MARK: &str = "IOTRACE_RANK_MARK";
/// A rank puts this before that name, since its own children are the job's whatever variables they have.
const BELOW_RANK: &str = "below_";

/// Whether this process is there to start ranks, and so is not traced.
pub(crate) fn is_launcher(settings: &Settings, environment: &Environment) -> bool {
    let mark = mark(environment).filter(|mark| !mark.starts_with(BELOW_RANK));
    role(settings).is_some() || mark.is_some_and(|name| environment.get(name).is_none())
}

/// Whether a rank started this process, after it had cleared the launcher's variables.
pub(crate) fn lacks_its_ranks_mark(environment: &Environment) -> bool {
    mark(environment)
        .and_then(|mark| mark.strip_prefix(BELOW_RANK))
        .is_some_and(|name| environment.get(name).is_none())
}

/// In a process that may be a rank.
pub(crate) fn mark_children_of_rank(environment: &mut Environment) {
    if let Some(name) = mark(environment).filter(|name| environment.get(name).is_some()) {
        environment.set(RANK_MARK, format!("{BELOW_RANK}{name}").as_bytes());
    }
}

fn mark(environment: &Environment) -> Option<&'static str> {
    str::from_utf8(environment.get(RANK_MARK)?).ok()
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

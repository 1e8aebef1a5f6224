//! MPI launchers and the runtime around them: which programs and files are theirs, and what ranks must be passed.

mod open_mpi;
mod parameter_file;
mod parameters;
mod runtime_files;

use std::ffi::{OsStr, c_char};

use iotrace_live::launch::{RUN_VARIABLE, Role};

use crate::process;
use crate::process::settings::{Environment, Settings};

pub(crate) use runtime_files::is_runtime_file;

/// Names a variable that the launcher gives its ranks. Its children without that one are helpers, such as `ssh`.
const RANK_MARK: &str = "IOTRACE_RANK_MARK";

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

/// In a launcher, arranges for every rank to get the library and its settings. Most launchers pass their whole
/// environment on by themselves.
///
/// # Safety
/// `arguments` is the command line as the loader passes it, before `main`.
#[allow(unsafe_code)]
pub(crate) unsafe fn forward(
    settings: &Settings,
    environment: &mut Environment,
    arguments: *const *const c_char,
) {
    if !is_starter(settings) {
        return;
    }
    environment.set(RUN_VARIABLE, format!("{:016x}", process::unique_id()).as_bytes());
    // Every MPI has an `mpirun`. The file behind that name tells whose it is.
    let Ok(launcher) = std::env::current_exe() else { return };
    match launcher.file_name().and_then(OsStr::to_str) {
        Some("mpiexec.hydra") => environment.set(RANK_MARK, b"MPI_LOCALRANKID"),
        Some("prte" | "prterun" | "prun") => {
            environment.set(RANK_MARK, b"PMIX_RANK");
            open_mpi::extend_patterns(environment);
        }
        Some("orterun") => {
            environment.set(RANK_MARK, b"OMPI_COMM_WORLD_RANK");
            if let Some((index, word)) = open_mpi::extend_lists(&launcher, &settings.command, environment) {
                // SAFETY: the caller's promise; the index is that of a word of the command.
                unsafe { arguments.cast_mut().add(index).write(word.into_raw()) };
            }
        }
        _ => {}
    }
}

//! MPI launchers and the runtime around them: which programs and files are theirs, and which launch a rank is of.

mod identity;
mod open_mpi;
mod parameter_file;
mod parameters;
mod programs;
mod runtime_files;

use std::ffi::{OsStr, c_char};

pub(crate) use identity::{job_number, run_id};
pub(crate) use runtime_files::is_runtime_file;

use self::programs::Role;
use crate::process;
use crate::settings::{Environment, Settings};

/// Names the launch, from a launcher that has the library to all its ranks.
const RUN: &str = "IOTRACE_RUN";

/// Names a variable that the launcher gives its ranks. Its children without that one are helpers, such as `ssh`.
const RANK_MARK: &str = "IOTRACE_RANK_MARK";

/// Whether this process is there to start ranks, and so is not traced.
pub(crate) fn is_launcher(settings: &Settings, environment: &Environment) -> bool {
    let mark = environment.get(RANK_MARK).and_then(|name| str::from_utf8(name).ok());
    Role::of_this(settings).is_some() || mark.is_some_and(|name| environment.get(name).is_none())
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
    if Role::of_this(settings) != Some(Role::Starter) {
        return;
    }
    environment.set(RUN, format!("{:016x}", process::unique_id()).as_bytes());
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

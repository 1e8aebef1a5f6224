//! Makes MPI launchers pass the library and its settings to every rank.

mod open_mpi;
mod parameter_file;
mod parameters;

use std::ffi::{OsStr, c_char};

use iotrace_live::launch::RUN_VARIABLE;

use crate::process::launcher::{self, RANK_MARK};
use crate::process::{Environment, Settings, setup};

/// In a launcher, arranges for every rank to get the library and its settings. Most launchers pass their whole
/// environment on by themselves.
///
/// # Safety
/// `arguments` is the command line as the loader passes it, before `main`.
pub(crate) unsafe fn forward(
    settings: &Settings,
    environment: &mut Environment,
    arguments: *const *const c_char,
) {
    if !launcher::is_starter(settings) {
        return;
    }
    environment.set(RUN_VARIABLE, format!("{:016x}", setup::unique_id()).as_bytes());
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

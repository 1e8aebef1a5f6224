//! MPI launchers and the runtime around them: which programs and files are theirs, and which launch a rank is of.

mod identity;
mod open_mpi;
mod programs;
mod runtime_files;

use std::ffi::c_char;

pub(crate) use identity::{job_number, run_id};
pub(crate) use runtime_files::is_runtime_file;

use self::programs::Role;
use crate::process;
use crate::settings::{Environment, Settings};

/// Names the launch, from a launcher that has the library to all its ranks.
const RUN: &str = "IOTRACE_RUN";

/// Whether this process is there to start ranks, and so is not traced.
pub(crate) fn is_launcher(settings: &Settings, environment: &Environment) -> bool {
    match Role::of_this(settings) {
        Some(Role::RemoteShell) => environment.get(RUN).is_some() && !identity::is_launched(environment),
        role => role.is_some(),
    }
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
    if Role::of_this(settings) == Some(Role::Starter) {
        environment.set(RUN, format!("{:016x}", process::unique_id()).as_bytes());
        if let Some((index, argument)) = open_mpi::forward(&settings.command, environment) {
            // SAFETY: the caller's promise; the index is that of a word of the command.
            unsafe {
                arguments.cast_mut().add(index).write(argument.into_raw());
            }
        }
    }
}

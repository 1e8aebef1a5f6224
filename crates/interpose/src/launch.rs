//! MPI launchers and the runtime around them: which programs and files are theirs, and which launch a rank is of.

use xxhash_rust::xxh3::xxh3_64;

use crate::process;
use crate::settings::{Environment, Settings};

const LAUNCHERS: [&[u8]; 10] = [
    b"mpirun", b"mpiexec", b"orterun", b"orted", b"prterun", b"prted", b"hydra_", b"srun", b"aprun", b"jsrun",
];
const RUNTIME_FILES: [&[u8]; 3] = [b"/ompi.", b"/pmix", b".locktest."];

/// Launchers are not traced.
pub(crate) fn is_launcher(program: &[u8]) -> bool {
    LAUNCHERS.iter().any(|name| program.starts_with(name))
}

/// Adds to a launcher's environment what its ranks need.
pub(crate) fn forward(_settings: &Settings, environment: &mut Environment) {
    environment.set("IOTRACE_RUN", format!("{:016x}", process::unique_id()).as_bytes());
}

/// What the job id is made of, where neither a parent nor a scheduler gave one.
pub(crate) fn job_number(_environment: &Environment) -> u64 {
    process::unique_id()
}

/// The same on all ranks of one launch, as far as the environment at start-up tells.
pub(crate) fn run_id(environment: &Environment) -> Option<u64> {
    environment.get("IOTRACE_RUN").map(xxh3_64)
}

pub(crate) fn is_runtime_file(path: &[u8]) -> bool {
    RUNTIME_FILES.iter().any(|mark| path.windows(mark.len()).any(|part| part == *mark))
}

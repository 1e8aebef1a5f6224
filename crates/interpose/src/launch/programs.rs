//! The programs that start ranks.

use crate::settings::{Environment, Settings, base_name};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// What the user runs. Each time is a new launch.
    Starter,
    /// Starts the ranks of one host.
    Daemon,
}

const PROGRAMS: [(Role, &str); 2] = [
    (Role::Starter, "aprun jsrun mpiexec mpirun mpirun_rsh orterun oshrun prte prterun prun srun"),
    (Role::Daemon, "hydra_bstrap_proxy hydra_nameserver hydra_pmi_proxy mpispawn orted prted"),
];

impl Role {
    /// Variants such as `mpirun.openmpi` and `mpiexec.hydra` count too.
    pub(super) fn of(program: &[u8]) -> Option<Self> {
        let stem = base_name(program).split(|&byte| byte == b'.').next()?;
        let lists_it = |names: &str| names.split(' ').any(|name| name.as_bytes() == stem);
        PROGRAMS.into_iter().find(|(_, names)| lists_it(names)).map(|(role, _)| role)
    }

    /// Intel's `mpirun` is a script, so the file that was executed says more than the shell's name.
    pub(super) fn of_this(settings: &Settings) -> Option<Self> {
        let script = Self::of(Environment::executed_file()).filter(|&role| role == Self::Starter);
        Self::of(settings.program()).or(script)
    }
}

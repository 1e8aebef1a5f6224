//! Tells launches apart by what launchers leave for their ranks. No message is needed, so the ranks of a job that
//! is killed at any moment still agree.

use rustix::fs::OFlags;
use xxhash_rust::xxh3::xxh3_64;

use crate::Variables;
use crate::system::{Fd, base_name};

/// Names the launch, from a launcher that has the library to all its ranks.
pub const RUN_VARIABLE: &str = "IOTRACE_RUN";

/// What a program does to start ranks.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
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
    pub fn of(program: &[u8]) -> Option<Self> {
        let stem = base_name(program).split(|&byte| byte == b'.').next()?;
        let lists_it = |names: &str| names.split(' ').any(|name| name.as_bytes() == stem);
        PROGRAMS.into_iter().find(|(_, names)| lists_it(names)).map(|(role, _)| role)
    }
}

/// Variables that together name one launch on all its ranks. The first that are set count.
const OWN_NAMES: [&[&str]; 2] = [
    &["PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"],
    &["I_MPI_HYDRA_UUID", "HYDRA_BSTRAP_PGID"],
];
/// Those of the systems that an MPI's own launcher may run within, where ranks of one launch need not agree on them.
const SYSTEM_NAMES: [&[&str]; 4] = [
    &["PALS_APID"],
    &["ALPS_APP_ID"],
    &["FLUX_JOB_ID"],
    &["SLURM_STEP_ID", "SLURM_JOB_ID", "SLURM_RESTART_COUNT"],
];
/// The ranks on this host, and on all.
const SIZES: [[&str; 2]; 2] =
    [["OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_COMM_WORLD_SIZE"], ["MPI_LOCALNRANKS", "PMI_SIZE"]];

/// The same on all ranks of one launch, and on no other.
pub fn run_id(variables: Variables) -> Option<u64> {
    let names = [variables(RUN_VARIABLE).map(<[u8]>::to_vec), launch_name(variables)];
    names.iter().any(Option::is_some).then(|| xxh3_64(&names.map(Option::unwrap_or_default).join(&0)))
}

/// Whether an MPI's launcher started this process as a rank.
fn is_launched(variables: Variables) -> bool {
    ["PMIX_RANK", "PMI_RANK"].iter().any(|name| variables(name).is_some())
}

fn launch_name(variables: Variables) -> Option<Vec<u8>> {
    let values = |names: &&[&str]| {
        variables(names[0])?;
        Some(names.iter().filter_map(|name| variables(name)).collect::<Vec<_>>().join(&0))
    };
    let daemon = is_launched(variables).then(Ancestor::nearest_launcher).flatten();
    let mut name = (OWN_NAMES.iter().find_map(values))
        .or_else(|| daemon.as_ref()?.hydra_name())
        .or_else(|| SYSTEM_NAMES.iter().find_map(values))?;
    // Pids and ports come round again. When the one daemon of a launch started does not.
    let is_alone = |sizes: &[&str; 2]| matches!(sizes.map(variables), [Some(here), Some(all)] if here == all);
    name.extend(daemon.filter(|_| SIZES.iter().any(is_alone)).into_iter().flat_map(|daemon| daemon.started));
    Some(name)
}

/// Whether this process is a task prolog of Slurm's, or a child of one. Those get the job's preload, but are no part
/// of the job.
///
/// Slurm may leave the prolog's variables to the task. What differs is that a prolog leads a process group, as a
/// child of a task that has not yet become its program.
pub fn is_in_task_prolog(variables: Variables) -> bool {
    let is_waited_for_by = |task: &str| {
        read_proc(task, "comm").filter(|name| name == b"slurmstepd\n")?;
        let own = read_proc("self", "stat")?;
        let group_leader = read_proc(stat_fields(&own)?.get(GROUP)?, "stat")?;
        Some(stat_fields(&group_leader)?.get(PARENT) == Some(&task))
    };
    variables("SLURM_SCRIPT_CONTEXT") == Some(b"prolog_task")
        && variables("SLURM_TASK_PID").and_then(|task| is_waited_for_by(str::from_utf8(task).ok()?))
            == Some(true)
}

fn read_proc(pid: &str, file: &str) -> Option<Vec<u8>> {
    Fd::open(format!("/proc/{pid}/{file}"), OFlags::RDONLY).ok()?.read_to_end(4000).ok()
}

/// Places in [`stat_fields`].
const PARENT: usize = 1;
const GROUP: usize = 2;
const START: usize = 19;

/// The fields that follow the program's name, which is in brackets.
fn stat_fields(stat: &[u8]) -> Option<Vec<&str>> {
    Some(str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?.split_ascii_whitespace().collect())
}

struct Ancestor {
    /// Each word ends in NUL.
    command: Vec<u8>,
    started: Vec<u8>,
}

impl Ancestor {
    /// Scripts and debuggers may stand between it and a rank.
    fn nearest_launcher() -> Option<Self> {
        const GENERATIONS: usize = 16;
        let mut pid = rustix::process::getppid()?.as_raw_nonzero().to_string();
        for _ in 0..GENERATIONS {
            let (command, stat) = (read_proc(&pid, "cmdline")?, read_proc(&pid, "stat")?);
            let fields = stat_fields(&stat)?;
            if Role::of(command.split(|&byte| byte == 0).next()?).is_some() {
                return Some(Self { command, started: fields.get(START)?.as_bytes().to_vec() });
            }
            pid = (*fields.get(PARENT)?).to_owned();
        }
        None
    }

    /// MPICH's daemons are told where their starter listens, and which of its groups of ranks they serve.
    fn hydra_name(&self) -> Option<Vec<u8>> {
        let after =
            |option: &[u8]| self.command.split(|&byte| byte == 0).skip_while(|&word| word != option).nth(1);
        Some([after(b"--control-port")?, after(b"--pgid")?].join(&0))
    }
}

//! Which batch scheduler's job a process runs in, and whether it is one of several tasks, by the variables that
//! schedulers and launchers set.
//!
//! `sbatch`, `qsub -V` and `bsub` hand the submitter's variables on to the new job, and overwrite only those that
//! apply to it. So a variable may be stale.

use iotrace_counters::Text;
use rustix::fs::OFlags;

use crate::system::Fd;

/// Looks up an environment variable. An empty value counts as none.
pub type Variables<'a, 'v> = &'a dyn Fn(&str) -> Option<&'v [u8]>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scheduled {
    /// The same in all of the job's steps and on all its nodes. It starts with the id that users know, and
    /// anything after that follows a dot.
    pub job: Text,
    pub step: Option<Text>,
}

impl Scheduled {
    /// `None` outside of any scheduler's job.
    pub fn of(variables: Variables) -> Option<Self> {
        let plain = |name| Some(Self { job: variables(name)?.into(), step: None });
        let outer = Self::of_slurm(variables)
            // The id of a PBS array's task has its index: `12[3].server`.
            .or_else(|| plain("PBS_JOBID"))
            .or_else(|| Self::of_lsf(variables))
            .or_else(|| plain("COBALT_JOBID"))
            // Flux removes Slurm's variables from what it starts, so our task prolog leaves this copy.
            .or_else(|| variables("FLUX_URI").and_then(|_| plain("IOTRACE_SLURM_JOB")));

        // A Flux id is unique only in its instance, so it is a step of the job that runs the instance.
        let (job, step) = outer.map_or((None, None), |outer| (Some(outer.job), outer.step));
        let ids = [job.as_deref(), step.as_deref(), variables("FLUX_ENCLOSING_ID"), variables("FLUX_JOB_ID")];
        let mut ids = ids.into_iter().flatten();
        Some(Self { job: ids.next()?.into(), step: Some(dotted(ids)).filter(|step| !step.is_empty()) })
    }

    /// The job id in logs.
    pub fn id(&self) -> Text {
        dotted([&self.job[..]].into_iter().chain(self.step.as_deref()))
    }

    /// Each task of an array has a job id of its own. A requeued job keeps its id, and numbers its steps anew.
    fn of_slurm(variables: Variables) -> Option<Self> {
        let id = variables("SLURM_JOB_ID")?;
        let id = heterogeneous_leader(variables, id).unwrap_or(id);
        let restarts = number(variables, "SLURM_RESTART_COUNT").filter(|&count| count > 0);
        let restart = restarts.map(|count| Text::from(format!("r{count}")));
        Some(Self {
            job: dotted([id].into_iter().chain(restart.as_deref())),
            step: slurm_step(variables).map(Text::from),
        })
    }

    /// The tasks of an array share the job id. Any other job has the index 0.
    fn of_lsf(variables: Variables) -> Option<Self> {
        let (id, index) = (variables("LSB_JOBID")?, variables("LSB_JOBINDEX"));
        let (task, step) = if index == Some(b"0") { (None, index) } else { (index, None) };
        let restart = variables("LSB_RESTART").map(|_| &b"r"[..]);
        Some(Self { job: dotted([id].into_iter().chain(task).chain(restart)), step: step.map(Text::from) })
    }
}

/// The first component of the heterogeneous job that has the component `id`. A stale list does not have it.
fn heterogeneous_leader<'v>(variables: Variables<'_, 'v>, id: &[u8]) -> Option<&'v [u8]> {
    variables("SLURM_HET_SIZE")?;
    let component = |index: u32| variables(&format!("SLURM_JOB_ID_HET_GROUP_{index}"));
    (0..).map_while(component).any(|component| component == id).then(|| component(0))?
}

/// A batch script that was submitted from a step has that step's variables, but for `SLURM_UMASK`, which
/// Slurm leaves only to the tasks of a step.
fn slurm_step<'v>(variables: Variables<'_, 'v>) -> Option<&'v [u8]> {
    let is_stale = variables("SLURM_STEP_LAUNCHER_PORT").is_some() && variables("SLURM_UMASK").is_none();
    variables("SLURM_STEP_ID").filter(|_| !is_stale)
}

/// A process that a launcher gave a rank, whether or not it goes on to use MPI; or a descendant of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Task {
    /// The same for all tasks of one launch.
    pub launch: u64,
    pub rank: u32,
    pub tasks: u32,
}

impl Task {
    /// `launch` is what [`run_id`](crate::launch::run_id) gives. The innermost launcher decides.
    pub fn of(variables: Variables, launch: Option<u64>) -> Option<Self> {
        let task = |launch: Option<u64>, rank, tasks| {
            let (rank, tasks) = (number(variables, rank)?, number(variables, tasks)?);
            (rank < tasks && tasks > 1).then_some(Self { launch: launch?, rank, tasks })
        };
        // torchrun, and all that start PyTorch's workers as it does.
        let by_torch = || {
            variables("WORLD_SIZE")?;
            let names = ["TORCHELASTIC_RUN_ID", "MASTER_ADDR", "MASTER_PORT"]
                .map(|name| variables(name).unwrap_or_default());
            task(Some(xxhash_rust::xxh3::xxh3_64(&names.join(&0))), "RANK", "WORLD_SIZE")
        };
        by_torch()
            .or_else(|| task(launch, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"))
            .or_else(|| task(launch, "PMI_RANK", "PMI_SIZE"))
            .or_else(|| task(slurm_step(variables).and(launch), "SLURM_PROCID", "SLURM_STEP_NUM_TASKS"))
    }
}

/// The tasks that a launcher started together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tasks {
    /// False also where the launcher does not tell.
    pub all_on_this_host: bool,
}

/// `Some` in a task of a launch that has more than one, and in the task's descendants. `aprun`, and PALS with
/// PMIx, do not tell how many tasks there are, so theirs always count as several.
pub fn is_one_of_several_tasks(variables: Variables) -> Option<Tasks> {
    several_tasks(variables, || Fd::open(c"/dev/tty", OFlags::RDONLY | OFlags::NONBLOCK).is_ok())
}

fn several_tasks(variables: Variables, has_terminal: impl Fn() -> bool) -> Option<Tasks> {
    /// The number of tasks, where the launcher does not tell.
    const UNKNOWN: u32 = u32::MAX;
    let number = |name| number(variables, name);
    let by_local_tasks = |all, local| Some((number(all)?, number(all)? == number(local)?));
    let by_hosts = |all, hosts| Some((number(all)?, number(hosts) == Some(1)));
    let slurm = || {
        slurm_step(variables)?;
        // Steps inherit the variable from an interactive shell that starts them, but not its terminal.
        let is_interactive = variables("SLURM_PTY_PORT").is_some() && has_terminal();
        by_hosts("SLURM_STEP_NUM_TASKS", "SLURM_STEP_NUM_NODES").filter(|_| !is_interactive)
    };

    // The innermost launcher decides: an MPI's own starts its daemons as tasks of the system's.
    let (count, all_on_this_host) = by_local_tasks("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE")
        .or_else(|| by_local_tasks("PMI_SIZE", "MPI_LOCALNRANKS"))
        .or_else(|| by_hosts("FLUX_JOB_SIZE", "FLUX_JOB_NNODES"))
        .or_else(|| by_local_tasks("JSM_NAMESPACE_SIZE", "JSM_NAMESPACE_LOCAL_SIZE"))
        .or_else(slurm)
        .or_else(|| by_local_tasks("PMI_SIZE", "PALS_LOCAL_SIZE"))
        .or_else(|| {
            variables("PALS_RANKID").or_else(|| variables("ALPS_APP_PE"))?;
            Some((number("PMI_SIZE").unwrap_or(UNKNOWN), false))
        })?;
    (count > 1).then_some(Tasks { all_on_this_host })
}

fn number(variables: Variables, name: &str) -> Option<u32> {
    str::from_utf8(variables(name)?).ok()?.parse().ok()
}

fn dotted<'p>(parts: impl Iterator<Item = &'p [u8]>) -> Text {
    Text(parts.collect::<Vec<_>>().join(&b'.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What `srun` leaves to a job that is submitted from one of its tasks.
    const STALE_STEP: &str =
        "SLURM_STEP_ID=3 SLURM_STEP_LAUNCHER_PORT=4000 SLURM_STEP_NUM_TASKS=4 SLURM_STEP_NUM_NODES=2";
    const HETEROGENEOUS: &str = "SLURM_HET_SIZE=2 SLURM_JOB_ID_HET_GROUP_0=100 SLURM_JOB_ID_HET_GROUP_1=101";

    /// In `NAME=value` words, where the last of a name counts.
    fn lookup<'v>(words: &'v str) -> impl Fn(&str) -> Option<&'v [u8]> {
        |name| Some(words.rsplit(' ').find_map(|word| word.strip_prefix(name)?.strip_prefix('='))?.as_bytes())
    }

    #[track_caller]
    fn assert_ids(words: &str, job: &str, id: &str) {
        let scheduled = Scheduled::of(&lookup(words)).unwrap();
        assert_eq!((scheduled.job.clone(), scheduled.id()), (job.into(), id.into()));
    }

    #[test]
    fn there_is_no_job_without_a_schedulers_id() {
        assert_eq!(Scheduled::of(&lookup("SLURM_STEP_ID=1 LSB_JOBINDEX=2 IOTRACE_SLURM_JOB=3")), None);
    }

    #[test]
    fn slurm_tells_steps_array_tasks_and_restarts_apart() {
        assert_ids("SLURM_JOB_ID=100", "100", "100");
        assert_ids("SLURM_JOB_ID=100 SLURM_STEP_ID=0", "100", "100.0");
        assert_ids("SLURM_JOB_ID=103 SLURM_ARRAY_JOB_ID=100 SLURM_ARRAY_TASK_ID=2", "103", "103");
        assert_ids("SLURM_JOB_ID=100 SLURM_RESTART_COUNT=0", "100", "100");
        assert_ids("SLURM_JOB_ID=100 SLURM_RESTART_COUNT=2 SLURM_STEP_ID=0", "100.r2", "100.r2.0");
    }

    #[test]
    fn the_components_of_a_heterogeneous_job_are_one_job() {
        assert_ids(&format!("{HETEROGENEOUS} SLURM_JOB_ID=100"), "100", "100");
        assert_ids(&format!("{HETEROGENEOUS} SLURM_JOB_ID=101 SLURM_STEP_ID=1"), "100", "100.1");
    }

    #[test]
    fn a_slurm_job_does_not_take_its_submitters_step_or_components() {
        assert_ids(&format!("{HETEROGENEOUS} {STALE_STEP} SLURM_JOB_ID=200"), "200", "200");
        assert_ids(
            &format!("{STALE_STEP} SLURM_JOB_ID=200 SLURM_STEP_ID=0 SLURM_UMASK=0022"),
            "200",
            "200.0",
        );
    }

    #[test]
    fn pbs_and_cobalt_ids_are_whole() {
        assert_ids("PBS_JOBID=12.server", "12.server", "12.server");
        assert_ids("PBS_JOBID=12[3].server PBS_ARRAY_INDEX=3", "12[3].server", "12[3].server");
        assert_ids("PBS_JOBID=13.server PBS_ARRAY_INDEX=3", "13.server", "13.server");
        assert_ids("COBALT_JOBID=55", "55", "55");
    }

    #[test]
    fn lsf_tells_array_tasks_and_restarts_apart() {
        assert_ids("LSB_JOBID=77 LSB_JOBINDEX=0", "77", "77.0");
        assert_ids("LSB_JOBID=77 LSB_JOBINDEX=3", "77.3", "77.3");
        assert_ids("LSB_JOBID=77 LSB_JOBINDEX=3 LSB_RESTART=Y", "77.3.r", "77.3.r");
    }

    #[test]
    fn a_flux_job_is_a_step_of_the_job_that_runs_its_instance() {
        assert_ids("FLUX_JOB_ID=ƒB", "ƒB", "ƒB");
        assert_ids("FLUX_ENCLOSING_ID=ƒA", "ƒA", "ƒA");
        assert_ids("FLUX_ENCLOSING_ID=ƒA FLUX_JOB_ID=ƒB", "ƒA", "ƒA.ƒB");
        assert_ids("PBS_JOBID=12.server FLUX_ENCLOSING_ID=ƒA FLUX_JOB_ID=ƒB", "12.server", "12.server.ƒA.ƒB");
        assert_ids("SLURM_JOB_ID=100 SLURM_STEP_ID=1 FLUX_JOB_ID=ƒB", "100", "100.1.ƒB");
        assert_ids("IOTRACE_SLURM_JOB=100.r1 FLUX_URI=local:///x FLUX_JOB_ID=ƒB", "100.r1", "100.r1.ƒB");
    }

    fn all_on_this_host(words: &str, has_terminal: bool) -> Option<bool> {
        several_tasks(&lookup(words), || has_terminal).map(|tasks| tasks.all_on_this_host)
    }

    #[test]
    fn each_launcher_tells_one_task_from_several_on_one_host_or_more() {
        for (words, count, one_host, two_hosts) in [
            ("OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_COMM_WORLD_SIZE", 4, 2),
            ("MPI_LOCALNRANKS", "PMI_SIZE", 4, 2),
            ("PALS_RANKID=0 PALS_LOCAL_SIZE", "PMI_SIZE", 4, 2),
            ("JSM_NAMESPACE_LOCAL_SIZE", "JSM_NAMESPACE_SIZE", 4, 2),
            ("FLUX_JOB_NNODES", "FLUX_JOB_SIZE", 1, 2),
            ("SLURM_STEP_ID=0 SLURM_STEP_NUM_NODES", "SLURM_STEP_NUM_TASKS", 1, 2),
        ] {
            let found = [(1, 1), (one_host, 4), (two_hosts, 4)]
                .map(|(spread, tasks)| all_on_this_host(&format!("{words}={spread} {count}={tasks}"), false));
            assert_eq!(found, [None, Some(true), Some(false)], "{words}");
        }
        assert_eq!(all_on_this_host("PALS_RANKID=0 PALS_LOCAL_SIZE=2", false), Some(false));
        assert_eq!(all_on_this_host("ALPS_APP_PE=0", false), Some(false));
    }

    #[test]
    fn batch_scripts_and_interactive_shells_are_no_tasks() {
        assert_eq!(all_on_this_host("SLURM_JOB_ID=100 SLURM_NTASKS=4 SLURM_PROCID=0", false), None);
        assert_eq!(all_on_this_host(STALE_STEP, false), None);
        let with_pty = format!("{STALE_STEP} SLURM_UMASK=0022 SLURM_PTY_PORT=4001");
        assert_eq!(all_on_this_host(&with_pty, true), None);
        assert_eq!(all_on_this_host(&with_pty, false), Some(false));
    }

    #[test]
    fn an_mpis_launcher_counts_rather_than_the_step_of_its_daemons() {
        let words =
            format!("{STALE_STEP} SLURM_UMASK=0022 OMPI_COMM_WORLD_SIZE=1 OMPI_COMM_WORLD_LOCAL_SIZE=1");
        assert_eq!(all_on_this_host(&words, false), None);
    }
}

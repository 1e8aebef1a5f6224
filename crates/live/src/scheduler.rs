//! Which batch scheduler's job a process runs in, by the variables that schedulers set.

use iotrace_counters::Text;

/// Looks up an environment variable. An empty value counts as none.
pub type Variables<'a, 'v> = &'a dyn Fn(&str) -> Option<&'v [u8]>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scheduled {
    /// The same in all of the job's steps and on all its nodes. It starts with the id that users know, and
    /// anything after that follows a dot.
    pub job: Text,
    pub step: Option<Text>,
}

/// A scheduler's variables for the job and its step.
const SCHEDULERS: [(&str, Option<&str>); 5] = [
    ("SLURM_JOB_ID", Some("SLURM_STEP_ID")),
    ("PBS_JOBID", None),
    ("LSB_JOBID", Some("LSB_JOBINDEX")),
    ("FLUX_JOB_ID", None),
    ("COBALT_JOBID", None),
];

impl Scheduled {
    /// `None` outside of any scheduler's job.
    pub fn of(variables: Variables) -> Option<Self> {
        SCHEDULERS.into_iter().find_map(|(job, step)| {
            Some(Self { job: variables(job)?.into(), step: step.and_then(variables).map(Text::from) })
        })
    }

    /// The job id in logs.
    pub fn id(&self) -> Text {
        Text(
            [Some(&self.job[..]), self.step.as_deref()].into_iter().flatten().collect::<Vec<_>>().join(&b'.'),
        )
    }
}

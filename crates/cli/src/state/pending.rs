//! What the ended processes of a running job have done, so that a traced script can read its own job.

use std::path::{self, Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Context;
use iotrace_analysis::logs::{LoadError, RunningJob};
use iotrace_counters::Text;
use iotrace_live::{Batch, Contents, Handover, Life, Machine, Spool};
use iotrace_logfmt::Log;

use crate::output::readers;
use crate::paths::{is_same_file, path_of};

pub(crate) struct Pending {
    id: Text,
    /// When the last of those processes ended, or the last that was killed started.
    changed: SystemTime,
    /// The folder and the file that its log goes to.
    places: Vec<PathBuf>,
    spool: Spool,
}

impl Pending {
    /// The running jobs whose logs go to any of these folders or files.
    pub(crate) fn bound_for(places: &[PathBuf]) -> Vec<Self> {
        let (here, spools) = (Machine::this(), super::spools_in(&super::folder()).unwrap_or_default());
        let running = spools.into_iter().filter(|spool| !spool.seems_abandoned());
        running.filter_map(|spool| Self::of(spool, &here, places)).collect()
    }

    fn of(spool: Spool, here: &Machine, wanted: &[PathBuf]) -> Option<Self> {
        let leader = spool.leaders().find(|leader| leader.life(here) == Life::Alive)?;
        let places = [Some(leader.destination.place()), leader.destination.file.as_deref()];
        let places = places.into_iter().flatten().map(path_of).collect();
        let mut job = Self { id: leader.run.job_id, changed: SystemTime::UNIX_EPOCH, places, spool };
        wanted.iter().find(|place| job.is_bound_for(place))?;
        let contents = Contents::of(&job.spool, here, Handover::Look).ok()?;
        let changed = contents.killed().map(|process| process.start).chain(contents.latest_end()).max()?;
        job.changed += Duration::from_nanos(changed as u64);
        Some(job)
    }
}

impl RunningJob for Pending {
    fn id(&self) -> &Text {
        &self.id
    }

    fn changed(&self) -> SystemTime {
        self.changed
    }

    fn is_bound_for(&self, place: &Path) -> bool {
        let absolute = path::absolute(place).ok();
        self.places.iter().any(|own| Some(own) == absolute.as_ref() || is_same_file(own, place))
    }

    fn read(&self) -> Result<Log, LoadError> {
        readers::narrow_to(&path_of(&self.spool.path));
        let read = || {
            // Or the job could publish its parts and remove them while we read.
            let _lock = self.spool.lock()?;
            Batch::new(Contents::of(&self.spool, &Machine::this(), Handover::Look)?).to_log()
        };
        read()
            .with_context(|| format!("can't read the running job {} in {}", self.id, self.spool.path))
            .map_err(|error| LoadError::RunningJob(error.into()))
    }
}

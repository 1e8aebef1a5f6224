//! After the command, where a launcher started `iotrace run` several times: the last on each host adds to the log.

use std::path::{Path, PathBuf};

use anyhow::Context;
use iotrace_analysis::sites::resolve_stacks;
use iotrace_analysis::{Job, Selection, logs};
use iotrace_live::LogName;
use iotrace_logfmt::Log;

use super::gather::{KEPT, last_batch, place_of, write_as_darshans};
use super::plan::Plan;
use crate::input;

/// The path of the log, if this task added to it.
pub(super) fn add_to_log(plan: &Plan) -> anyhow::Result<Option<PathBuf>> {
    let Some(spool) = &plan.spool else { return Ok(None) };
    let _lock = spool.lock().context(KEPT)?;
    if spool.has_other_leader(&plan.identity.machine) {
        plan.job.leader.iter().for_each(|this| this.resign(spool));
        return Ok(None);
    }
    let (batch, destination) = (last_batch(plan, spool, None).context(KEPT)?, plan.destination()?);
    let mut log = batch.to_log().unwrap_or_default();
    let published = match log.damage.is_empty() && resolve_stacks(&mut log) {
        true => batch.publish_as(&destination, &mut |mut out| log.write(&mut out)),
        false => batch.publish(&destination),
    };
    let mut published = published.context(KEPT)?;
    if published.is_none() && destination.replaces {
        // An older log under that name must not pass for this job's.
        let name = LogName::own(&plan.identity, plan.identity.start);
        published = Some(destination.publish(&name, &mut |mut out| Log::default().write(&mut out))?);
    }
    batch.clear(None);
    let Some(path) = published.map(place_of) else { return Ok(None) };
    if let Some(output) = plan.output.as_ref().filter(|output| logs::is_named_as_darshans(output)) {
        convert(&path, output)?;
    }
    Ok(Some(path))
}

/// The job, once `path` has all of it.
pub(super) fn job_in(path: &Path) -> Option<Job> {
    Job::group(logs::read_intact(path), &Selection::default()).pop()
}

/// Again whenever another host has added meanwhile, so that the last conversion has all.
fn convert(ours: &Path, darshans: &Path) -> anyhow::Result<()> {
    loop {
        let len = ours.metadata()?.len();
        write_as_darshans(darshans, &input::read(ours)?)?;
        if ours.metadata()?.len() == len {
            return Ok(());
        }
    }
}

//! This process's place in its job: whether it is a [`Leader`].

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use iotrace_live::{Identity, Leader, Presence, SpoolFile, mask_secrets};

use super::launcher;
use super::settings::{Environment, Settings};
use crate::sys::clock;

pub(crate) struct Membership {
    /// Of the process as this program started. It stands in for a state's in a leader that is not traced.
    pub(crate) identity: Identity,
    pub(crate) is_leader: bool,
    /// False once the leader has published. Children inherit the flag, so `Setup::leads` checks the pid too.
    pub(crate) is_leading: AtomicBool,
}

impl Membership {
    /// Makes this process a leader if it has none, and notes in `settings` what its children need to know.
    pub(crate) fn join(settings: &mut Settings, environment: &Environment, id: u64, is_traced: bool) -> Self {
        let identity = Identity::new(&settings.job, mask_secrets(settings.command.clone()), id, clock::nanos);
        let (is_starter, here) = (launcher::is_starter(settings), &identity.machine);
        let may_lead = is_starter || is_traced && !settings.only_mpi;
        settings.job.joins_allocation |=
            settings.job.destination.held && launcher::waits_for_allocation(settings);
        let job = &mut settings.job;
        // Whatever program a leader has become, only this process can publish.
        let has_led = job.leader.as_ref().is_some_and(|leader| leader.is_this_process(here));
        let mut is_leader = false;
        if let Some(spool) = (may_lead || has_led).then(|| job.spool(here).ok()).flatten() {
            if is_starter {
                spool.note(SpoolFile::Launch, 0);
            }
            let presence = job.leader.as_ref().map(|leader| leader.presence(Some(&spool), here));
            if presence.is_none_or(|presence| presence == Presence::Gone) {
                job.leader = Leader::enter(&spool, &identity, job.leader.is_none()).ok();
                is_leader = job.leader.is_some();
            } else {
                is_leader = has_led;
                // The job goes on after this launch, so other hosts must not publish into its folder.
                let destination = &mut job.destination;
                let is_in_job_folder = destination.job_folder.is_some() && destination.file.is_none();
                if is_starter && !has_led && is_in_job_folder && destination.handover.is_none() {
                    destination.handover = spool.open_handover(&|name| environment.get(name));
                }
            }
        }
        Self { identity, is_leader, is_leading: AtomicBool::new(is_leader) }
    }

    pub(crate) fn stop_leading(&self) {
        self.is_leading.store(false, Relaxed);
    }
}

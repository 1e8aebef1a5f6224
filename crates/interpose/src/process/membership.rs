//! This process's place in its job: whether it is a [`Leader`], and what it tells the user of the job's log.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use iotrace_counters::Text;
use iotrace_live::system::cause;
use iotrace_live::{Identity, Leader, Member, Outcome, Presence, Published, mask_secrets, sweep};

use super::finish::STACK_LEN;
use super::settings::{Environment, Settings};
use super::start::Setup;
use super::{jail, warn};
use crate::lifecycle::launch;
use crate::sys::{clock, own_stack};

pub(super) struct Membership {
    /// Of the process as this program started. It stands in for a state's in a leader that is not traced.
    pub(super) identity: Identity,
    is_leader: bool,
    /// False once it has published. Children inherit it, and so must also be told apart.
    is_leading: AtomicBool,
}

impl Membership {
    /// Makes this process a leader if it has none, and notes in `settings` what its children need to know.
    pub(super) fn join(settings: &mut Settings, environment: &Environment, id: u64, is_traced: bool) -> Self {
        let identity = Identity::new(&settings.job, mask_secrets(settings.command.clone()), id, clock::nanos);
        let (is_starter, here) = (launch::is_starter(settings), &identity.machine);
        let may_lead = is_starter || is_traced && !settings.only_mpi;
        settings.job.joins_allocation |=
            settings.job.destination.held && launch::waits_for_allocation(settings);
        let job = &mut settings.job;
        // Whatever program a leader has become, only this process can publish.
        let has_led = job.leader.as_ref().is_some_and(|leader| leader.is_this_process(here));
        let mut is_leader = false;
        if let Some(spool) = (may_lead || has_led).then(|| job.spool(here).ok()).flatten() {
            let presence = job.leader.as_ref().map(|leader| leader.presence(Some(&spool), here));
            if presence.is_none_or(|presence| presence == Presence::Gone) {
                job.leader = Leader::enter(&spool, &identity).ok();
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

    pub(super) fn stop_leading(&self) {
        self.is_leading.store(false, Relaxed);
    }
}

impl Setup {
    /// Makes no system call unless this process or an ancestor of its leads.
    pub(super) fn leads(&self) -> bool {
        self.membership.is_leading.load(Relaxed) && self.is_original_process()
    }

    pub(super) fn lead_again(&self) {
        let Membership { identity, is_leader, is_leading } = &self.membership;
        let Some(leader) = self.settings.job.leader.as_ref().filter(|_| *is_leader) else { return };
        if !is_leading.load(Relaxed) && self.is_original_process() && jail::mailbox().is_none() {
            let enter =
                || leader.enter_again(&self.settings.job.spool(&identity.machine).ok()?, identity).ok();
            is_leading.store(own_stack::briefly(enter).flatten().is_some(), Relaxed);
        }
    }

    /// `identity` is that of the process's state, if it has had one.
    pub(super) fn member<'a>(&'a self, identity: Option<&'a Identity>) -> Member<'a> {
        let (job, identity) = (&self.settings.job, identity.unwrap_or(&self.membership.identity));
        let has_resigned = self.membership.is_leader && self.is_original_process() && !self.leads();
        let leader = job.leader.as_ref().filter(|_| !has_resigned);
        Member { job, identity, leader, is_alone: false, remove_state: &|| {} }
    }

    /// One leader in sixteen is enough to keep the state folder small, and spares the others the cost.
    pub(super) fn sweep_now_and_then(&self) {
        let identity = &self.membership.identity;
        if identity.id.is_multiple_of(16) && self.leads() {
            own_stack::run(STACK_LEN, || sweep(&self.settings.job.state_folder(), &identity.machine));
        }
    }
}

/// Warns unless the log is where it was asked for. Returns whether the process's counts are safe.
pub(crate) fn announce(member: &Member, outcome: Outcome, remedy: &str) -> bool {
    match &outcome {
        Ok(None | Some(Published::At(_))) => {}
        Ok(Some(Published::Beside(path))) => {
            warn(format_args!("IOTRACE_LOGFILE names a file that exists, so the log is {path}"))
        }
        Err(error) => {
            let place = Text::from(member.job.destination.place());
            warn(format_args!("can't write the log in {place} ({}){remedy}", cause(error)))
        }
    }
    outcome.is_ok()
}

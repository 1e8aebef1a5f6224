//! This process as a member of its job's spool, and what it tells the user of the job's log.

use std::sync::atomic::Ordering::Relaxed;

use iotrace_counters::Text;
use iotrace_live::system::cause;
use iotrace_live::{Identity, Member, Outcome, Published, sweep};

use crate::process::membership::Membership;
use crate::process::{Setup, jail};
use crate::sys::{own_stack, signals, warn};

/// Enough for reading and writing logs.
pub(super) const STACK_LEN: usize = 1 << 20;

/// A leader that had published for an `exec` that failed enters its spool again.
pub(super) fn lead_again(setup: &Setup) {
    let Membership { identity, is_leader, is_leading } = &setup.membership;
    let Some(leader) = setup.settings.job.leader.as_ref().filter(|_| *is_leader) else { return };
    if !is_leading.load(Relaxed) && setup.is_original_process() && jail::mailbox().is_none() {
        let enter = || leader.enter_again(&setup.settings.job.spool(&identity.machine).ok()?, identity).ok();
        is_leading.store(own_stack::run_small(enter).flatten().is_some(), Relaxed);
    }
}

/// `identity` is that of the process's state, if it has had one.
pub(super) fn member<'a>(setup: &'a Setup, identity: Option<&'a Identity>) -> Member<'a> {
    let (job, identity) = (&setup.settings.job, identity.unwrap_or(&setup.membership.identity));
    let has_resigned = setup.membership.is_leader && setup.is_original_process() && !setup.leads();
    let leader = job.leader.as_ref().filter(|_| !has_resigned);
    Member { job, identity, leader, is_alone: false, exit_status: None, remove_state: &|| {} }
}

/// One leader in sixteen is enough to keep the state folder small, and spares the others the cost.
pub(super) fn sweep_now_and_then(setup: &Setup) {
    let identity = &setup.membership.identity;
    if identity.id.is_multiple_of(16) && setup.leads() {
        own_stack::run(STACK_LEN, || sweep(&setup.settings.job.state_folder(), &identity.machine));
    }
}

/// Warns unless the log is where it was asked for. Returns whether the process's counts are safe.
pub(super) fn announce(member: &Member, outcome: Outcome, remedy: &str) -> bool {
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

/// Runs `work` on the spool from within a wrapper, on a stack of ours and with signals blocked.
pub(super) fn as_member<T>(setup: &Setup, work: impl FnOnce(&Member) -> T) {
    signals::blocked(|| own_stack::run(STACK_LEN, || work(&member(setup, None))));
}

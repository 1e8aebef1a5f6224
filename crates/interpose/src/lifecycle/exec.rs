//! Ends the state before an `exec`, after a look at the program that is to come.
//!
//! A search of `PATH` tries many that can't run, and each would otherwise end a state, during which the calls of
//! other threads go uncounted. And a leader must publish now, unless that program will.

use iotrace_live::system;
use iotrace_logfmt::Ending;

use super::finish::{end_and_hand_in, ending_process, resume};
use super::new_program::{List, Program, Prospect, with_spool};
use crate::process::{Environment, Settings, Setup, jail};
use crate::sys::own_stack;

impl Program {
    /// `real` passes an environment to the program, and returns only if it fails. That is `environment` itself, unless
    /// the caller says that we `may_extend` it.
    ///
    /// # Safety
    /// No thread unmaps or changes the name or the environment during the call.
    pub(crate) unsafe fn exec<R>(
        self,
        environment: List,
        may_extend: bool,
        real: impl FnOnce(List) -> R,
    ) -> R {
        let parent = || rustix::process::getppid().map_or(0, |parent| parent.as_raw_nonzero().get() as u32);
        // SAFETY: as the caller promises.
        let (traced, is_noted) = match unsafe { self.prospect(environment, may_extend, parent) } {
            Prospect::Failure => return real(environment),
            Prospect::Unknown => (None, false),
            Prospect::Traced(list) => (Some(list), false),
            Prospect::Untraced(note) => {
                with_spool(|spool| spool.note_untraced(system::pid(), &note));
                (None, true)
            }
        };
        let ending = ending_process();
        if let Some(setup) = ending {
            // SAFETY: the prospect has checked the list, and the caller is about to hand it to the kernel.
            let leads = |list| own_stack::run_small(|| unsafe { will_lead(setup, list) }) == Some(true);
            end_and_hand_in(Ending::Replaced, traced.is_some_and(|list| setup.leads() && leads(list)));
        }
        jail::note_new_program();
        let result = real(traced.unwrap_or(environment));
        jail::forget_new_program();
        if is_noted {
            with_spool(|spool| spool.forget_untraced(system::pid()));
        }
        ending.inspect(|_| resume());
        result
    }
}

/// Whether a program that loads this library will find the spool as this process leaves it.
///
/// # Safety
/// `environment` is a list of strings that ends in null, and nothing changes it during the call.
unsafe fn will_lead(setup: &Setup, environment: List) -> bool {
    // SAFETY: as the caller promises.
    let environment = unsafe { Environment::of(environment) };
    let (job, here) = (&setup.settings.job, &setup.membership.identity.machine);
    let is_same_job = |next: Settings| next.job.shares_spool_with(job) && next.job.leader == job.leader;
    let has_entry = || {
        job.leader
            .as_ref()
            .zip(job.spool(here).ok())
            .is_some_and(|(this, spool)| !this.has_lost_entry(&spool))
    };
    Settings::read(Vec::new(), &environment, 0).is_some_and(is_same_job) && has_entry()
}

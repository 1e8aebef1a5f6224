//! What a process does about its job's log as it ends.

use std::io;

use xxhash_rust::xxh3::xxh3_64;

use crate::spool::Fullness;
use crate::{
    Batch, Contents, Fill, Handover, Identity, Job, Label, Leader, LogName, Part, Presence, Published, Spool,
    SpoolFile, system,
};

/// A process of a job, traced or not.
pub struct Member<'a> {
    pub job: &'a Job,
    pub identity: &'a Identity,
    pub leader: Option<&'a Leader>,
    /// The job's id is new, and this process has started no other.
    pub is_alone: bool,
    /// What the process is exiting with, if it is.
    pub exit_status: Option<i32>,
    /// Called once the process's part is safe elsewhere.
    pub remove_state: &'a dyn Fn(),
}

/// The log that was written or added to, if any. After an error, the spool and the state are as they were.
pub type Outcome = io::Result<Option<Published>>;

impl Member<'_> {
    /// The process goes on: as another program, or after `MPI_Finalize`.
    pub fn hand_in(&self, part: Option<Part>) -> Outcome {
        let Ok(spool) = self.job.spool(&self.identity.machine) else { return self.publish_alone(part) };
        match self.add(&spool, part) {
            Ok(Fullness::Small) => Ok(None),
            Ok(Fullness::Large) => self.publish_early(&spool, None),
            Err(refused) => self.publish_early(&spool, Some(*refused)),
        }
    }

    /// The process ends, and publishes the spool if nobody is left to do that.
    pub fn leave(&self, part: Option<Part>) -> Outcome {
        let here = &self.identity.machine;
        let Ok(spool) = self.job.spool(here) else { return self.publish_alone(part) };
        if let Some(this) = self.leader.filter(|leader| leader.is_this_process(here)) {
            return self.leave_as_leader(this, &spool, part);
        }
        // In this order, either the leader finds the part, or we find the leader at work or gone.
        let added = self.add(&spool, part);
        let is_being_published = spool.is_locked();
        let presence = self.leader.map_or(Presence::Gone, |leader| leader.presence(Some(&spool), here));
        let is_last = || !spool.has_other_leader(here) && !spool.has_other_process(here);
        match (added, presence) {
            (Err(refused), _) => self.publish_early(&spool, Some(*refused)),
            (Ok(Fullness::Large), _) | (_, Presence::Overdue) => self.publish_early(&spool, None),
            (_, Presence::Present) if !is_being_published => Ok(None),
            _ => {
                let _lock = spool.lock()?;
                if is_last() { self.deliver(self.last_batch(&spool, None)?, false) } else { Ok(None) }
            }
        }
    }

    /// Rank 0 writes the log of its launch: for `iotrace run` to take, or else where scripts look for it next.
    pub fn publish_launch(&self, label: &Label, fill: Fill) -> Outcome {
        let (destination, here) = (&self.job.destination, &self.identity.machine);
        let handover =
            || Some(Spool { path: destination.handover.clone()? }).filter(|open| open.is_ours() == Ok(true));
        let is_led = |spool: &Spool| {
            self.leader.is_some_and(|leader| leader.presence(Some(spool), here) != Presence::Gone)
        };
        match destination
            .held
            .then(|| handover().or_else(|| self.job.spool(here).ok().filter(is_led)))
            .flatten()
        {
            Some(spool) => spool.hand_in(label, fill).map(|()| None),
            None => destination.publish(&LogName::own(&label.identity, label.start), fill).map(Some),
        }
    }

    /// A child was killed. The note tells when and how, since its state can't. Without its pid, it is any child.
    pub fn note_death(&self, child: Option<u32>, signal: u8) -> Outcome {
        let Ok(spool) = self.job.spool(&self.identity.machine) else { return Ok(None) };
        // Then the child had no state, and no note is made.
        spool.remove_if_empty();
        let (kind, pid) =
            child.map_or((SpoolFile::DeathOfChild, system::pid()), |pid| (SpoolFile::Death, pid));
        spool.note_with_id(kind, pid, signal.into());
        self.keep_small(&spool, pid)
    }

    /// This process has waited for a child that was not traced.
    pub fn measure_untraced(&self, child: u32) -> Outcome {
        let Ok(spool) = self.job.spool(&self.identity.machine) else { return Ok(None) };
        spool.measure_untraced(child);
        self.keep_small(&spool, child)
    }

    /// After a note about `pid`.
    fn keep_small(&self, spool: &Spool, pid: u32) -> Outcome {
        const MEASURED_ONE_IN: u64 = 16;
        match xxh3_64(&pid.to_le_bytes()).is_multiple_of(MEASURED_ONE_IN).then(|| spool.fullness()) {
            Some(Fullness::Large) => self.publish_early(spool, None),
            _ => Ok(None),
        }
    }

    /// Publishes what the spool holds, although the job goes on.
    pub fn publish_early(&self, spool: &Spool, own: Option<Part>) -> Outcome {
        let Ok(_lock) = spool.lock() else { return self.publish_alone(own) };
        let mut batch = Batch::new(Contents::of(spool, &self.identity.machine, Handover::Leave)?);
        batch.own = own;
        self.leader.inspect(|leader| leader.renew(spool));
        self.deliver(batch, true)
    }

    fn leave_as_leader(&self, this: &Leader, spool: &Spool, mut part: Option<Part>) -> Outcome {
        // Leaders that end together take turns, so that exactly one is the last. One that is alone has no need.
        let _lock = match (!self.is_alone).then(|| spool.lock()).transpose() {
            Ok(lock) => lock,
            Err(_) => return self.publish_alone(part),
        };
        let was_emptied = !self.is_alone && this.has_lost_entry(spool);
        // The part of a process that is alone tells its status.
        let exit_status = self.exit_status.filter(|_| this.is_outermost && !self.is_alone);
        if !self.is_alone && !was_emptied && spool.has_other_leader(&self.identity.machine) {
            exit_status
                .filter(|&status| status != 0)
                .inspect(|&status| spool.note(SpoolFile::Failure, status as u32));
            match self.add(spool, part) {
                Ok(_) => {
                    this.resign(spool);
                    return Ok(None);
                }
                Err(refused) => part = Some(*refused),
            }
        }
        let mut batch = self.last_batch(spool, part)?;
        batch.exit_status = batch.exit_status.or(exit_status);
        if was_emptied {
            batch.note_removal(self.identity);
        }
        self.deliver(batch, false)
    }

    /// Gives the part back if the spool has no room for it.
    fn add(&self, spool: &Spool, part: Option<Part>) -> Result<Fullness, Box<Part>> {
        let fullness =
            part.map_or(Ok(Fullness::Small), |part| spool.add(&part).map_err(|_| Box::new(part)))?;
        (self.remove_state)();
        Ok(fullness)
    }

    fn last_batch(&self, spool: &Spool, own: Option<Part>) -> io::Result<Batch> {
        let mut contents = Contents::of(spool, &self.identity.machine, Handover::Close)?;
        contents.end_this_process();
        // The state holds the same as the part.
        contents.forget(|id| id == self.identity.id);
        let mut batch = Batch::new(contents);
        (batch.own, batch.is_first) = (own, self.is_alone);
        Ok(batch)
    }

    fn deliver(&self, batch: Batch, is_early: bool) -> Outcome {
        let described = batch.contents.description().filter(|_| !is_early);
        let destination = described.map_or(&self.job.destination, |leader| &leader.destination).clone();
        let is_for_another = !batch.contents.has_handover || is_early && destination.held;
        let published = match is_for_another && batch.hand_over(&destination) {
            true => None,
            false => batch.publish(&destination).inspect_err(|_| self.keep_own(&batch))?,
        };
        if batch.own.is_some() || !is_early {
            (self.remove_state)();
        }
        batch.clear(published.as_ref());
        Ok(published)
    }

    /// Not all of a state need be in its file.
    fn keep_own(&self, batch: &Batch) {
        if batch.own.as_ref().is_some_and(|part| batch.contents.spool.add(part).is_ok()) {
            (self.remove_state)();
        }
    }

    /// Without a spool, each process adds to the log by itself.
    fn publish_alone(&self, part: Option<Part>) -> Outcome {
        let mut published = None;
        if let Some(Part { label, log }) = part {
            let (destination, fill) =
                (&self.job.destination, &mut |mut out: &mut dyn io::Write| log.write(&mut out));
            let handover = destination.handover.clone().map(|path| Spool { path });
            if handover.is_none_or(|handover| handover.hand_in(&label, fill).is_err()) {
                let name = LogName::own(&label.identity, label.start)
                    .of_node(&label.identity.machine, !self.is_alone);
                published = Some(destination.publish(&name, fill)?);
            }
        }
        (self.remove_state)();
        Ok(published)
    }
}

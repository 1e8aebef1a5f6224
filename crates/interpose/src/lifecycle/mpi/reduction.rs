//! Writes the launch's one log, in `MPI_Finalize`. Where that fails, each rank hands in its part, and readers reduce.

use std::io;
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use iotrace_live::reduce::{Lost, Transport, announce, combine, gather};
use iotrace_live::{Keep, Member, Snapshot, system};
use iotrace_logfmt::{Fact, NOT_REDUCED, Run, topic};

use super::transport::{MeetingError, Ranks};
use crate::layers::mpi::Mpi;
use crate::lifecycle::{finish, spool};
use crate::process::{jail, setup};
use crate::sys::warn;

/// By default ranks wait for each other this long, or a hundredth of their run. None waits more than twice.
const SHORTEST_WAIT: Duration = Duration::from_secs(5);

pub(super) fn finalize(mpi: &'static Mpi) -> Option<()> {
    let (chosen, (rank, size)) = (setup::get()?.settings.finalize_timeout, mpi.rank_and_size()?);
    finish::finalize(|member, snapshot, state| {
        let run_time = Duration::from_nanos((system::now() - snapshot.start()).max(0) as u64);
        let limit = chosen.unwrap_or(SHORTEST_WAIT.max(Duration::from_secs(run_time.as_secs() / 100)));
        if limit.is_zero() {
            return false;
        }
        let run = snapshot.to_run();
        let cause = match Ranks::meet(mpi, rank, size, limit)
            .map(|ranks| log_together(&ranks, run, member, snapshot))
        {
            // If rank 0 can't write the log, whoever publishes the parts says why.
            Ok(Ok(logged)) => return logged,
            Ok(Err(lost)) => lost.to_string(),
            Err(MeetingError::Refused) => "MPI refused us a communicator".to_owned(),
            Err(MeetingError::Absent) => format!(
                "not all ranks reached MPI_Finalize with iotrace within {} s (is LD_PRELOAD passed to every rank and \
                 host?)",
                limit.as_secs_f64()
            ),
        };
        let text = format!("ranks log alone, because {cause}");
        // Giving up loses nothing, so only a user who chose the wait hears of it.
        if chosen.is_some() {
            warn(format_args!("{text}"));
        }
        vec![Fact::new(topic::DEGRADED, NOT_REDUCED, text)].keep_in(state);
        false
    });
    Some(())
}

/// Whether the log is in place.
fn log_together(ranks: &Ranks, run: Run, member: &Member, snapshot: &Snapshot) -> Result<bool, Lost> {
    let part = complete(combine(ranks, run))?;
    let logged =
        if ranks.rank() == 0 { publish(ranks, part, member, snapshot)? } else { pass_on(ranks, part)? };
    // Rank 0 knows, whatever becomes of its message.
    complete(announce(ranks, logged)).or_else(|lost| if logged { Ok(true) } else { Err(lost) })
}

fn publish(ranks: &Ranks, part: Run, member: &Member, snapshot: &Snapshot) -> Result<bool, Lost> {
    if jail::mailbox().is_some() {
        return pass_on(ranks, part);
    }
    let (mut part, mut lost) = (Some(part), None);
    let published = member.publish_launch(&snapshot.label(), &mut |mut out| {
        let gathered = complete(gather(ranks, part.take().unwrap_or_default(), &mut out));
        gathered.unwrap_or_else(|cause| Err(io::Error::other(*lost.insert(cause))))
    });
    match (lost, part) {
        (Some(lost), _) => Err(lost),
        // The file could not even be made, but the others are waiting to send.
        (None, Some(part)) => pass_on(ranks, part),
        (None, None) => Ok(published.is_ok() && spool::announce(member, published, "")),
    }
}

/// Takes part in the gathering without writing anything.
fn pass_on(ranks: &Ranks, part: Run) -> Result<bool, Lost> {
    complete(gather(ranks, part, &mut io::sink())).map(|_| false)
}

fn complete<T>(step: impl Future<Output = T>) -> T {
    match pin!(step).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => unreachable!("our transport blocks, and so never suspends a step"),
    }
}

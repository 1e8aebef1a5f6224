//! What must hold of a run as a whole: its ranks, its exit status, and how much of its I/O was out of sight.

use std::collections::BTreeSet;

use iotrace_counters::Text;
use iotrace_logfmt::UntracedProgram;

use super::{Doubt, LearnError};
use crate::Job;
use crate::units::{bytes, last_part};

/// What is out of sight is measured roughly, so it may grow by this factor.
const UNSEEN_GROWTH: f64 = 1.5;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct RunConditions {
    pub(super) ranks: Option<u32>,
    pub(super) exit_status: i32,
    /// Bytes that the kernel counted and the log lacks, in traced programs and in others, unless they are few.
    pub(super) unseen_bytes: i64,
    /// The names of the programs that were not traced, and whose bytes are not known.
    pub(super) untraced: BTreeSet<String>,
}

impl RunConditions {
    pub(super) fn of(job: &Job) -> Self {
        let (unseen, programs) =
            (job.unseen().filter(|unseen| unseen.notable).unwrap_or_default(), job.untraced_programs());
        let of_programs = programs.iter().map(UntracedProgram::total_bytes);
        let unseen_bytes =
            of_programs.chain([unseen.bytes_read, unseen.bytes_written]).fold(0, i64::saturating_add);
        let unmeasured = programs.iter().filter(|program| program.bytes.is_none());
        Self {
            ranks: Some(job.main_run().info.ranks),
            exit_status: job.exit_status(),
            unseen_bytes,
            untraced: unmeasured.map(|program| Text::from(last_part(&program.path)).to_string()).collect(),
        }
    }

    /// What all of these runs have in common, and the most that any had out of sight.
    pub(super) fn shared_by(jobs: &[Job]) -> Result<Option<Self>, LearnError> {
        let mut all = jobs.iter().map(Self::of);
        let Some(mut shared) = all.next() else { return Ok(None) };
        for other in all {
            match shared.ranks.zip(other.ranks) {
                Some((one, another)) if one != another => return Err(LearnError::Ranks(one, another)),
                _ if shared.exit_status != other.exit_status => {
                    return Err(LearnError::ExitStatus(shared.exit_status, other.exit_status));
                }
                _ => shared.unseen_bytes = shared.unseen_bytes.max(other.unseen_bytes),
            }
            shared.untraced.extend(other.untraced);
        }
        Ok(Some(shared))
    }

    pub(super) fn mismatches(&self, found: &Self) -> impl Iterator<Item = Doubt> {
        let ranks = self.ranks.zip(found.ranks).filter(|(expected, found)| expected != found).map(
            |(expected, found)| {
                Doubt::new(
                    "other-ranks",
                    None,
                    format!("the number of ranks is {found}, and in the baseline {expected}"),
                )
            },
        );
        let status = (found.exit_status != 0 && found.exit_status != self.exit_status).then(|| {
            Doubt::new("failed-job", None, format!("the job exited with status {}", found.exit_status))
        });
        ranks.into_iter().chain(status)
    }

    pub(super) fn moved_out_of_sight(&self, found: &Self, job: &Job) -> Vec<Doubt> {
        let new = found.untraced.difference(&self.untraced);
        let mut details: Vec<_> =
            new.map(|name| format!("{name} was not traced, and the baseline does not list it")).collect();
        let limit = self.unseen_bytes as f64 * UNSEEN_GROWTH + UntracedProgram::NOTABLE_BYTES as f64;
        if found.unseen_bytes as f64 > limit {
            let most = job.untraced_programs().into_iter().max_by_key(UntracedProgram::total_bytes);
            let most = most.filter(|program| program.total_bytes() > found.unseen_bytes / 2);
            let place = most
                .map(|program| format!(", most of it in {}, which was not traced", program.path))
                .unwrap_or_default();
            let (now, before) = (bytes(found.unseen_bytes), bytes(self.unseen_bytes));
            details.push(format!(
                "the kernel counted {now} that the log lacks{place}; the baseline has {before}"
            ));
        }
        details.into_iter().map(|detail| Doubt::new("unseen-io", None, detail)).collect()
    }
}

//! What a job's log does not show: lost parts, missing ranks, and I/O that went past the library.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::RangeInclusive;

use iotrace_counters::Text;
use iotrace_logfmt::{Damage, Ending, Process, Run, STATE_CUT_SHORT, UntracedProgram, topic};
use serde::Serialize;

use super::Job;
use crate::units::bytes;

/// Loading libraries, locales and the like is I/O that no wrapper sees, so this much per process is normal.
const NORMAL_UNSEEN_BYTES: i64 = 1 << 20;
/// From this share of the kernel's count on, unseen I/O is worth a warning.
const NOTABLE_UNSEEN_SHARE: f64 = 0.1;
/// A longer list of ranks is cut.
const LISTED_RANGES: usize = 16;
/// The same on all architectures that logs come from.
const SIGPIPE: u8 = 13;
const SIGTERM: u8 = 15;

/// A reason why a job's log is incomplete. `Display` gives a clause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Gap {
    Damaged(Damage),
    /// Of a launch of `ranks`, these left nothing.
    MissingRanks {
        missing: Vec<RangeInclusive<u32>>,
        ranks: u32,
    },
    /// That many processes did not end by themselves. Their I/O up to then is in the log.
    Died(usize),
    /// The same, where some of that I/O was lost with them.
    DiedWithLoss(usize),
    Running(usize),
    /// What the log itself says is missing.
    Stated(Text),
}

impl fmt::Display for Gap {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Damaged(damage) => write!(out, "the log is damaged: {damage}"),
            Self::MissingRanks { missing, ranks } => {
                let name = |range: &RangeInclusive<u32>| match (range.start(), range.end()) {
                    (first, last) if first == last => first.to_string(),
                    (first, last) => format!("{first}-{last}"),
                };
                let list = missing.iter().take(LISTED_RANGES).map(name).collect::<Vec<_>>().join(", ");
                let more = if missing.len() > LISTED_RANGES { " and more" } else { "" };
                match &missing[..] {
                    [only] if only.start() == only.end() => write!(out, "rank {list} of {ranks} is missing"),
                    _ => write!(out, "ranks {list}{more} of {ranks} are missing"),
                }
            }
            Self::Died(1) => out.write_str("1 process was killed or crashed; its I/O until then is counted"),
            Self::Died(n) => {
                write!(out, "{n} processes were killed or crashed; their I/O until then is counted")
            }
            Self::DiedWithLoss(1) => out.write_str("1 process was killed or crashed"),
            Self::DiedWithLoss(n) => write!(out, "{n} processes were killed or crashed"),
            Self::Running(1) => out.write_str("1 process was still running"),
            Self::Running(n) => write!(out, "{n} processes were still running"),
            Self::Stated(sentence) => write!(out, "{sentence}"),
        }
    }
}

impl Serialize for Gap {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

/// Bytes that the kernel counted for the job's processes and we did not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Unseen {
    pub bytes_read: i64,
    pub bytes_written: i64,
    /// All that the kernel counted, read and written.
    pub(crate) kernel_bytes: i64,
    /// Whether it is much more than what starting a process explains.
    pub notable: bool,
}

impl Job {
    /// Why the log is incomplete; empty if it is whole. No selection hides a gap.
    pub fn gaps(&self) -> Vec<Gap> {
        let mut gaps: Vec<_> = self.damage().iter().cloned().map(Gap::Damaged).collect();
        gaps.dedup();
        gaps.extend(self.runs().iter().filter_map(missing_ranks));
        let processes = || {
            self.runs()
                .iter()
                .flat_map(|run| run.processes.iter().filter(|process| !was_dismissed(run, process)))
        };
        let is_cut_short =
            self.facts(topic::INCOMPLETE).iter().any(|fact| fact.subject == STATE_CUT_SHORT.into());
        let died = if is_cut_short { Gap::DiedWithLoss } else { Gap::Died };
        for (ending, gap) in [(Ending::Died, died), (Ending::Running, Gap::Running)] {
            let count = processes().filter(|process| process.ending == ending).count();
            gaps.extend((count > 0).then(|| gap(count)));
        }
        gaps.extend(self.facts(topic::INCOMPLETE).into_iter().map(|fact| Gap::Stated(fact.value.clone())));
        gaps
    }

    /// Those that the job ran and the library could not follow into.
    pub fn untraced_programs(&self) -> Vec<UntracedProgram> {
        let facts = self.runs().iter().flat_map(|run| run.facts_on(topic::UNTRACED));
        UntracedProgram::added_up(facts.map(UntracedProgram::from_fact))
    }

    /// How many processes ended by `SIGPIPE`, at a point that differs from run to run.
    pub(crate) fn broken_pipes(&self) -> usize {
        self.runs()
            .iter()
            .flat_map(|run| &run.processes)
            .filter(|process| process.signal == Some(SIGPIPE))
            .count()
    }

    /// `None` if the kernel's counts are not in the log.
    pub(crate) fn unseen(&self) -> Option<Unseen> {
        let (mut unseen, mut normal) = (Unseen::default(), 0_i64);
        for (kernel, seen) in
            self.processes().filter_map(|(_, process)| Some((process.kernel?, process.seen)))
        {
            let add = |sum: i64, all: i64, known: i64| sum.saturating_add(all.saturating_sub(known).max(0));
            unseen.bytes_read = add(unseen.bytes_read, kernel.bytes_read, seen.bytes_read);
            unseen.bytes_written = add(unseen.bytes_written, kernel.bytes_written, seen.bytes_written);
            unseen.kernel_bytes =
                add(unseen.kernel_bytes, kernel.bytes_read.saturating_add(kernel.bytes_written), 0);
            normal += NORMAL_UNSEEN_BYTES;
        }
        let bytes = unseen.bytes_read.saturating_add(unseen.bytes_written);
        unseen.notable = bytes >= normal && bytes as f64 >= NOTABLE_UNSEEN_SHARE * unseen.kernel_bytes as f64;
        (normal > 0).then_some(unseen)
    }
}

/// Whether its parent ended it on purpose and went on, as pools of workers and pipelines do.
fn was_dismissed(run: &Run, process: &Process) -> bool {
    !run.info.mpi && matches!(process.signal, Some(SIGPIPE | SIGTERM))
}

/// A sentence for the summary.
pub(crate) fn describe_untraced(program: &UntracedProgram) -> String {
    let why = match &*program.reason {
        "static" => "it is linked statically",
        "set-id" => "it runs with another user's or group's rights",
        "foreign" => "it is not a 64-bit program for glibc",
        "not-preloaded" => "its environment lacks the preload",
        other => other,
    };
    let counted = |[read, written]: [i64; 2]| {
        format!(" By the kernel's count it read up to {} and wrote up to {}.", bytes(read), bytes(written))
    };
    format!("{} was not traced: {why}.{}", program.path, program.bytes.map(counted).unwrap_or_default())
}

/// Takes time by the ranks that are present, not by the number that the log claims.
fn missing_ranks(run: &Run) -> Option<Gap> {
    let ranks = run.info.ranks;
    let present: BTreeSet<u32> =
        run.processes.iter().map(|process| process.rank).filter(|&rank| rank < ranks).collect();
    let (mut missing, mut next) = (Vec::new(), 0);
    for rank in present.into_iter().chain([ranks]) {
        missing.extend((next < rank).then(|| next..=rank - 1));
        next = rank.saturating_add(1);
    }
    (run.info.mpi && !missing.is_empty()).then_some(Gap::MissingRanks { missing, ranks })
}

#[cfg(test)]
mod tests {
    use iotrace_logfmt::{Process, RunInfo, Schema};

    use super::*;

    fn missing(ranks: u32, present: &[u32]) -> Option<String> {
        let mut run = Run::new(RunInfo { mpi: true, ranks, ..RunInfo::default() }, Schema::default());
        run.processes = present.iter().map(|&rank| Process { rank, ..Process::default() }).collect();
        missing_ranks(&run).map(|gap| gap.to_string())
    }

    #[test]
    fn missing_ranks_are_named() {
        assert_eq!(missing(2, &[0, 1, 1]), None);
        assert_eq!(missing(2, &[0]).unwrap(), "rank 1 of 2 is missing");
        assert_eq!(missing(8, &[1, 2, 6]).unwrap(), "ranks 0, 3-5, 7 of 8 are missing");
        assert_eq!(missing(u32::MAX, &[0]).unwrap(), "ranks 1-4294967294 of 4294967295 are missing");
    }
}

//! `late-rank`: ranks wait inside collective calls for one that has not arrived.

use super::prelude::*;
use crate::diagnosis::unseen_waits::{self, RankWait};

const LEAST_WAIT: Threshold = Threshold::new(
    "late-time",
    Seconds(0.2),
    "The least time that a rank waits. Less may be the scheduler's doing",
);

const LEAST_SHARE: Threshold = Threshold::new(
    "late-share",
    Share(0.1),
    "The least share of the time in those libraries that is waiting",
);

pub(super) const RULE: Rule = Rule {
    code: "late-rank",
    doc: "Ranks spend longer in MPI-IO, or in a library above it, than the storage and the exchange of data explain. They \
          wait for a rank that arrives late, so the cause is outside I/O.",
    at_stake: "The mean wait, which even work would save.",
    on_darshan: Some("Of a shared file only the slowest and fastest rank are known."),
    thresholds: &[LEAST_WAIT, LEAST_SHARE],
    explains: &[],
    check: RuleCheck::Job(|context| {
        unseen_waits::for_ranks(context).into_iter().filter_map(|wait| judge(context, wait)).collect()
    }),
};

fn judge(context: &RuleContext, wait: RankWait) -> Option<Symptom> {
    let shared = context.file_groups.groups.iter().filter(|group| group.layer() == Layer::MPI_IO);
    let main = shared
        .max_by_key(|group| group.totals().nanos())
        .filter(|_| wait.longest >= context.limit(LEAST_WAIT) && wait.share >= context.limit(LEAST_SHARE))?;
    let (who, advice) = match wait.late_rank {
        Some(rank) => (format!("rank {rank}, which arrives"), format!("The I/O is not at fault. Even out the work between the calls: rank {rank} has the most.")),
        None => ("others that arrive".to_owned(), "The I/O is not at fault. Even out the work between the calls; an MPI_Barrier before them shows the wait.".to_owned()),
    };
    let evidence = format!(
        "Ranks waited up to {}, and {} on average, beyond the time that the storage took.",
        duration(wait.longest),
        duration(wait.mean)
    );
    Some(
        Symptom::new(wait.mean, format!("ranks wait in collective calls for {who} late"))
            .about(main)
            .evidence(evidence)
            .advice(advice),
    )
}

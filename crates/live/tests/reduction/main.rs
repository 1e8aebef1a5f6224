//! The reduction over simulated ranks.

mod simulation;

use std::io;

use iotrace_counters::{Counter, Rank};
use iotrace_live::reduce::MAX_MESSAGE_LEN;
use iotrace_logfmt::Log;
use simulation::Job;

fn job(ranks: u32) -> Job {
    Job { ranks, shared_files: 3, own_files: |_| 2, silent: None }
}

fn assert_exact(job: &Job) {
    let mut bytes = Vec::new();
    let outcomes = job.run(&mut bytes);
    assert_eq!(outcomes.len() as u32, job.ranks);
    assert!(outcomes.iter().all(|outcome| outcome.logged == Ok(true)));
    let log = Log::from_bytes(&bytes).unwrap();
    assert!(log.damage.is_empty(), "{:?}", log.damage);
    let [run] = &log.runs[..] else { panic!("there are {} runs", log.runs.len()) };
    assert!(run.processes.iter().map(|process| process.rank).eq(0..job.ranks));
    assert_eq!(run.facts.len(), 2);
    assert_eq!(bytes.windows(9).filter(|window| window == b"simulated").count(), 1);

    let ranks = i64::from(job.ranks);
    let (shared, own): (Vec<_>, Vec<_>) = run.records().partition(|record| record.rank == Rank::All);
    assert_eq!(shared.len() as u32, job.shared_files);
    assert_eq!(own.len() as u32, (0..job.ranks).map(job.own_files).sum());
    assert!(own.iter().all(|record| record.bytes() == record.rank.number() + 1));
    for record in shared {
        assert_eq!(record.bytes(), ranks * (ranks + 1) / 2);
        let compared = [Counter::RANKS, Counter::FASTEST_RANK, Counter::SLOWEST_RANK];
        assert_eq!(compared.map(|counter| record.get(counter)), [ranks, 0, ranks - 1]);
        let variance = (ranks * ranks - 1) as f64 / 12.0;
        assert!((record.float(Counter::F_VARIANCE_RANK_BYTES) / variance - 1.0).abs() < 1e-9);
    }
}

#[test]
fn any_number_of_ranks_gives_one_exact_log() {
    (2..20).chain([1000]).for_each(|ranks| assert_exact(&job(ranks)));
}

#[test]
fn streams_may_be_longer_than_a_message() {
    assert_exact(&Job { shared_files: 35_000, own_files: |rank| rank * 15_000, ..job(4) });
}

#[test]
fn steps_grow_as_the_logarithm_of_ranks() {
    for doublings in [1, 4, 10] {
        let outcomes = job(1 << doublings).run(&mut io::sink());
        assert_eq!(outcomes.iter().map(|outcome| outcome.steps).max(), Some(3 * doublings));
        assert_eq!(outcomes[0].log_messages, doublings);
    }
}

#[test]
fn memory_does_not_grow_with_the_files_of_others() {
    let peaks = |own_files| Job { own_files, ..job(4) }.run(&mut io::sink());
    let (few, many) = (peaks(|_| 2), peaks(|rank| if rank == 3 { 150_000 } else { 2 }));
    let allowance = 2 * MAX_MESSAGE_LEN as i64;
    assert!(many[3].peak_heap > 4 * allowance, "the crowded rank is too small to tell");
    for rank in 0..3 {
        assert!(many[rank].peak_heap <= few[rank].peak_heap + allowance, "{:?}", many[rank]);
    }
}

#[test]
fn every_rank_learns_that_the_log_could_not_be_written() {
    let outcomes = job(7).run(&mut &mut [0; 100][..]);
    assert_eq!(outcomes.len(), 7);
    assert!(outcomes.iter().all(|outcome| outcome.logged == Ok(false)), "{outcomes:?}");
}

#[test]
fn no_rank_believes_in_a_log_that_lacks_a_silent_one() {
    for (rank, messages) in (0..6).flat_map(|rank| (0..15).map(move |messages| (rank, messages))) {
        let mut bytes = Vec::new();
        let outcomes = Job { silent: Some((rank, messages)), ..job(6) }.run(&mut bytes);
        let whole = Log::from_bytes(&bytes)
            .is_ok_and(|log| log.damage.is_empty() && log.runs[0].processes.len() == 6);
        assert!(outcomes.len() >= 5);
        assert!(whole || outcomes.iter().all(|outcome| outcome.logged.is_err()), "{rank} after {messages}");
    }
}

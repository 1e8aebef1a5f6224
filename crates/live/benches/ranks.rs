//! Drives the reduction with up to 100,000 simulated ranks, and prints its steps and the memory of a rank.

#[path = "../tests/reduction/simulation.rs"]
mod simulation;

use iotrace_counters::Counter;
use iotrace_logfmt::Log;
use simulation::Job;

const SHARED_FILES: u32 = 10;
const OWN_FILES: u32 = 10;

fn main() {
    println!("Each simulated rank has {SHARED_FILES} shared files and {OWN_FILES} of its own.");
    println!(
        "{:>8}{:>8}{:>24}{:>10}{:>14}",
        "ranks", "steps", "largest heap of a rank", "log", "in messages"
    );
    for ranks in [10, 100, 1_000, 10_000, 100_000] {
        let job = Job { ranks, shared_files: SHARED_FILES, own_files: |_| OWN_FILES, silent: None };
        // Made beforehand, so that the log is not taken for memory of the rank that writes it.
        let mut bytes = Vec::with_capacity(ranks as usize * 1000 + 10_000);
        let outcomes = job.run(&mut bytes);
        assert!(outcomes.iter().all(|outcome| outcome.logged == Ok(true)));

        let log = Log::from_bytes(&bytes).expect("the log opens");
        let writes: i64 = log.runs[0].records().map(|record| record.get(Counter::WRITES)).sum();
        assert_eq!(writes, i64::from(ranks * (SHARED_FILES + OWN_FILES)));

        let steps = outcomes.iter().map(|outcome| outcome.steps).max().unwrap_or(0);
        let heap = outcomes.iter().map(|outcome| outcome.peak_heap).max().unwrap_or(0);
        let messages = outcomes[0].log_messages;
        println!("{ranks:>8}{steps:>8}{:>21} KB{:>7} KB{messages:>14}", heap / 1000, bytes.len() / 1000);
    }
}

//! The report of jobs too large to run here, from logs that are built in memory.

use iotrace_counters::{Counter, Heatmap, Layer, NANOS_PER_SECOND, Rank, Record, Totals};
use iotrace_logfmt::{Ending, Log, Process, Run, RunInfo, Schema};
use iotrace_tests::Sandbox;

use crate::report::opened;

const RANKS: u32 = 512;
const FILES: u32 = 100_000;
const BINS: u32 = 200;

/// Different from one number to the next, so that no two cells of a heatmap can be drawn as one.
fn scattered(number: u32) -> i64 {
    1 << (Record::id_of(&number.to_le_bytes()) % 24)
}

/// Letters for digits, so that the names form no series.
fn name(file: u32) -> String {
    let letters: String = file.to_string().bytes().map(|digit| char::from(digit - b'0' + b'g')).collect();
    format!("/scratch/projects/climate/ensemble/member-{letters}/restart.dat")
}

fn rank(rank: u32) -> Process {
    let bins = |salt| (0..BINS).map(|bin| scattered((rank * BINS + bin) * 2 + salt)).collect();
    let heatmap =
        |layer| Heatmap { layer, start: 1, bin_nanos: NANOS_PER_SECOND, read: bins(0), written: bins(1) };
    Process {
        id: rank.into(),
        rank,
        host: format!("node{}", rank / 8).into(),
        start: 1,
        end: i64::from(BINS) * NANOS_PER_SECOND,
        ending: Ending::Finalized,
        heatmaps: vec![heatmap(Layer::POSIX), heatmap(Layer::MPI_IO)],
        ..Process::default()
    }
}

#[test]
fn a_page_of_512_ranks_and_100_000_files_is_under_2_mb_and_finds_the_slowest_file() {
    let mut run =
        Run::new(RunInfo { mpi: true, ranks: RANKS, ..RunInfo::default() }, Schema::current(Layer::BUILT_IN));
    run.processes = (0..RANKS).map(rank).collect();
    for file in 0..FILES {
        let mut record = Record::new(Layer::POSIX, Rank::One(file % RANKS), name(file));
        record.set(Counter::WRITES, 1);
        record.set(Counter::BYTES_WRITTEN, scattered(file));
        record.set(Counter::F_WRITE_TIME, if file == FILES - 1 { 100 * NANOS_PER_SECOND } else { 1000 });
        Totals::of(&record).add_to(&mut run.processes[(file % RANKS) as usize].totals);
        run.push_record(&record);
    }
    let (sandbox, mut bytes) = (Sandbox::new(), Vec::new());
    Log::from(run).write(&mut bytes).unwrap();
    sandbox.write("large.iotrace", bytes);

    let mut page = opened(&sandbox, &["large.iotrace"]);
    assert!(sandbox.size("page.html") < 2_000_000, "{} bytes", sandbox.size("page.html"));
    let names = page.texts("#files tbody td:first-child");
    assert_eq!((names.len(), &names[0]), (20, &name(FILES - 1)));

    page.evaluate("while (!document.querySelector('#files .more').hidden) document.querySelector('#files .more').click()");
    let writes = "[...document.querySelectorAll('#files td:nth-child(7)')].reduce((sum, cell) => sum + +cell.dataset.value, 0)";
    assert_eq!(page.evaluate(writes), FILES);
    page.assert_quiet_and_offline();
}

//! What intact logs read as.

use iotrace_counters::{Counter, Direction, Layer, NANOS_PER_SECOND, Rank};
use iotrace_logfmt::{Ending, Log, Run, topic};

use crate::build::{
    BZIP2, Builder, ID, NAME, POSIX, RAW, START, ZLIB, float, posix_record, records, rewritten,
};

fn subjects(run: &Run, topic: &str) -> Vec<String> {
    run.facts_on(topic).map(|fact| fact.subject.to_string()).collect()
}

#[test]
fn every_version_byte_order_and_compression_reads_alike() {
    let stdio_slots = [("3.00", 7), ("3.10", 7), ("3.20", 8), ("3.21", 8), ("3.41", 9)];
    let encodings =
        [ZLIB, BZIP2, RAW].map(|compression| [(compression, false), (compression, true)]).concat();
    for (version, stdio_slot) in stdio_slots {
        for &(compression, big_endian) in &encodings {
            let builder =
                Builder { version, big_endian, compression, partial: 1 << POSIX, ..Builder::default() }
                    .with(POSIX, 4, &[posix_record(0, 100), posix_record(3, 200)])
                    .with(stdio_slot, 2, &[[&[ID, -1][..], &[5; 14], &[0; 15]].concat()]);
            let run = builder.run();
            let summary = records(&run).into_iter().map(|record| {
                assert_eq!((record.id, record.name.to_string()), (ID as u64, NAME.into()));
                (
                    record.layer,
                    record.rank,
                    record.get(Counter::BYTES_WRITTEN),
                    record.get(Counter::F_WRITE_TIME),
                )
            });
            let expected = [
                (Layer::POSIX, Rank::One(0), 100, 1_500_000_000),
                (Layer::POSIX, Rank::One(3), 200, 1_500_000_000),
                (Layer::STDIO, Rank::All, 5, 0),
            ];
            assert_eq!(summary.collect::<Vec<_>>(), expected, "{builder:?}");
            assert_eq!(subjects(&run, topic::INCOMPLETE), ["partial-POSIX"], "{builder:?}");
            assert_eq!(subjects(&run, topic::DEGRADED).len(), usize::from(version == "3.20"));
            assert_eq!(run.info.command, ["./app", "-n", "3"].map(Into::into));
            assert_eq!(run.info.mount_of(NAME.as_bytes()).unwrap().fs_type, "lustre".into());
            assert_eq!([run.start(), run.end()].map(|time| time / NANOS_PER_SECOND), [START, START + 9]);
        }
    }
}

#[test]
fn only_what_the_log_measured_has_a_value() {
    let mut old = posix_record(0, 100);
    // Version 3 lacks FILENOS and DUPS, and three counters of renames.
    old.drain(12..15);
    old.drain(3..5);
    let run = Builder::default().with(POSIX, 3, &[old]).run();
    let value = |counter| run.measured(&records(&run)[0], counter);
    assert_eq!([Counter::WRITES, Counter::BYTES_WRITTEN, Counter::READS].map(value), [2, 100, 0].map(Some));
    assert_eq!([Counter::DUPS, Counter::MMAPS, Counter::CLOSES].map(value), [None; 3]);
    assert_eq!(value(Counter::F_WRITE_START_TIMESTAMP), Some(run.start() + 250_000_000));
}

#[test]
fn counters_that_darshan_keeps_in_parts_are_added_up() {
    let mpi = [&[ID, -1][..], &(1..=10).collect::<Vec<_>>(), &[0; 41 + 17]].concat();
    let run = Builder::default().with(2, 3, &[mpi]).with(5, 1, &[vec![ID, 0, 2, 3, 0, 0]]).run();
    let counts = |record: &iotrace_counters::Record| {
        [Counter::OPENS, Counter::READS, Counter::WRITES, Counter::RANKS].map(|counter| record.get(counter))
    };
    assert_eq!(records(&run).iter().map(counts).collect::<Vec<_>>(), [[3, 24, 28, 4], [5, 0, 0, 0]]);
}

#[test]
fn a_shared_record_is_shared_out_to_the_last_byte() {
    let mut shared = posix_record(-1, 1001);
    // The fastest rank and its bytes, the slowest and its; then their times.
    shared[2 + 65..2 + 69].copy_from_slice(&[1, 100, 2, 600]);
    shared[2 + 69 + 13..][..2].copy_from_slice(&[float(0.125), float(0.875)]);
    let run = Builder::default().with(POSIX, 4, &[shared]).run();
    let shares =
        run.processes.iter().map(|rank| (rank.totals[0].bytes_written, rank.totals[0].nanos() / 1_000_000));
    assert_eq!(shares.collect::<Vec<_>>(), [(150, 250), (100, 125), (601, 875), (150, 250)]);
}

#[test]
fn modules_that_we_do_not_interpret_are_named() {
    let rubbish = [vec![-7; 3]];
    let run = [(POSIX, 9), (14, 1), (16, 1), (40, 1)]
        .into_iter()
        .fold(Builder::default(), |builder, (slot, version)| builder.with(slot, version, &rubbish))
        .run();
    assert_eq!(subjects(&run, topic::INCOMPLETE), ["skipped-POSIX"]);
    assert_eq!(subjects(&run, topic::DEGRADED), ["skipped-APMPI"]);
    assert_eq!(subjects(&run, topic::BLIND_SPOT), ["skipped-DFS", "skipped-SLOT_40"]);
}

#[test]
fn traces_with_threads_and_without_offsets_read() {
    let head = [&[ID, 2, 0, i64::from_le_bytes(*b"node7\0\0\0")][..], &[0; 7], &[1, 1]].concat();
    let (write, read) = ([64, 8, float(1.0), float(2.0)], [0, 4, float(3.0), float(4.0)]);
    let with_threads = [&head[..], &write, &[0x7f00], &read, &[0x7f99]].concat();
    let run = Builder::default()
        .with(10, 2, &[with_threads])
        .with(11, 1, &[[&head[..], &write, &read].concat()])
        .run();
    let events =
        run.events().map(|call| (call.thread, call.event.layer, call.event.direction, call.event.offset));
    let expected = [
        (0, Layer::POSIX, Direction::Write, Some(64)),
        (1, Layer::POSIX, Direction::Read, Some(0)),
        (0, Layer::MPI_IO, Direction::Write, None),
        (0, Layer::MPI_IO, Direction::Read, None),
    ];
    assert_eq!(events.collect::<Vec<_>>(), expected);
    assert_eq!(run.processes[2].host, "node7".into());
}

#[test]
fn lustre_components_take_their_targets_in_order_and_unused_ones_are_ignored() {
    let component = |size, stripes| [size, stripes, 0, 16, 0, -1, 0, i64::from_le_bytes(*b"flash\0\0\0"), 0];
    let record =
        [&[ID, -1, 3, 5][..], &component(64, 1), &component(128, 2), &component(-1, 2), &[7, 8, 9, 0, 0]];
    let run = Builder::default().with(8, 2, &[record.concat()]).run();
    let parts = run.striping[0]
        .components
        .iter()
        .map(|part| (part.stripe_size, part.pool.to_string(), &part.targets[..]));
    assert_eq!(parts.collect::<Vec<_>>(), [(64, "flash".into(), &[7][..]), (128, "flash".into(), &[8, 9])]);
}

#[test]
fn the_files_that_a_killed_job_leaves_join_into_one_run() {
    let left_by = |rank| {
        let builder = Builder { compression: RAW, end: 0, ..Builder::default() };
        Log::from(builder.with(POSIX, 4, &[posix_record(rank, 100)]).run())
    };
    let log = Log::join([left_by(0), left_by(2)]);
    let [run] = &log.runs[..] else { panic!("{log:?}") };
    let ranks: Vec<_> = run.processes.iter().map(|process| (process.rank, process.ending)).collect();
    assert_eq!(ranks, [(0, Ending::Died), (2, Ending::Died)]);
    assert_eq!(run.end() - run.start(), 250_000_000);
}

#[test]
fn a_heatmap_keeps_its_bins_when_it_is_written_again() {
    let id = iotrace_darshan::heatmap_identity(Layer::STDIO).0 as i64;
    let run = Builder::default().with(15, 1, &[vec![id, 1, float(6.4), 2, 0, 0, 5, 0, 0, 7]]).run();
    let heatmaps = &run.processes[1].heatmaps;
    assert_eq!(
        (heatmaps[0].bin_nanos, &heatmaps[0].written, &heatmaps[0].read),
        (6_400_000_000, &vec![5, 0], &vec![0, 7])
    );
    assert_eq!(&rewritten(&run).runs[0].processes[1].heatmaps, heatmaps);
}

//! Damaged logs, bombs and absurd values, under a cap of 1 GB on memory.

use iotrace_counters::trace::Event;
use iotrace_counters::{Definition, Direction, Heatmap, Layer, Rank, Record, Text, Totals};
use iotrace_live::Snapshot;
use iotrace_logfmt::{Process, Run, Thread, Traced, Traffic};
use iotrace_tests::{Outcome, Sandbox, cli_path};

use crate::made::{bytes_of, holding, launch, write};

const READERS: [&str; 13] = [
    "summary job.iotrace",
    "summary --json job.iotrace",
    "parse --all --trace job.iotrace",
    "parse --all --trace --json job.iotrace",
    "parse --classic job.iotrace",
    "merge job.iotrace -o out",
    "diagnose job.iotrace",
    "report job.iotrace -o out.html",
    "diff job.iotrace job.iotrace",
    "baseline job.iotrace -o out.toml",
    "export --to darshan job.iotrace -o out.darshan",
    "export --to csv job.iotrace",
    "export --to perfetto job.iotrace",
];

fn capped(sandbox: &Sandbox, arguments: &str) -> Outcome {
    let line = format!(r#"ulimit -v 1000000; exec "$0" {arguments}"#);
    sandbox.tool("sh", ["-c", &line, cli_path().to_str().unwrap()])
}

/// A log of `copies` times the data of `run`. Each section is valid, and there is no end mark.
fn repeated(run: &Run, copies: usize) -> Sandbox {
    let (sandbox, mut start, mut data) = (Sandbox::new(), Vec::new(), Vec::new());
    iotrace_logfmt::write_start(&mut start).and_then(|()| run.write_description(&mut start)).unwrap();
    run.write_data(&mut data).unwrap();
    sandbox.write("job.iotrace", [start, data.repeat(copies)].concat());
    sandbox
}

#[track_caller]
fn assert_refused(sandbox: &Sandbox, cause: &str) {
    let outcome = capped(sandbox, "summary job.iotrace").exits(2);
    assert!(outcome.stderr.contains(cause) && outcome.stderr.lines().count() == 1, "{outcome}");
}

#[test]
fn intact_sections_are_shown_and_the_loss_is_named() {
    let records: Vec<_> = (0..40_000).map(|file| write(0, &format!("/work/{file}"), 1, 0)).collect();
    let (sandbox, mut bytes) = (Sandbox::new(), bytes_of(launch("1", 1, 1, &records)));
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    sandbox.write("job.iotrace", bytes);
    let outcome = sandbox.cli(["summary", "--json", "job.iotrace"]).succeeds();
    assert!(outcome.stderr.contains("records, are lost: the checksum is wrong"), "{outcome}");
    assert!((1..40_000).contains(&outcome.json()["file_count"].as_i64().unwrap()));
    assert!(outcome.json()["incomplete"][0].as_str().unwrap().contains("damaged"));
}

#[test]
fn many_valid_heatmaps_are_a_bomb() {
    let mut run = launch("1", 1, 1, &[]);
    run.processes[0].heatmaps.push(Heatmap::grid(Layer::POSIX, 0, 1, 1 << 19));
    assert_refused(&repeated(&run, 200), "more memory than the limit");
}

#[test]
fn many_valid_empty_records_are_a_bomb() {
    let mut run = launch("1", 1, 1, &[]);
    (0..100_000).for_each(|_| run.push_record(&Record::new(Layer::POSIX, Rank::All, "")));
    assert_refused(&repeated(&run, 1000), "more records than the limit");
}

#[test]
fn many_valid_full_records_are_a_bomb() {
    let (mut run, mut record) = (launch("1", 1, 1, &[]), Record::new(Layer::POSIX, Rank::All, ""));
    Definition::ALL.iter().flat_map(|row| row.members.iter()).for_each(|counter| record.set(counter, 1));
    (0..10_000).for_each(|_| run.push_record(&record));
    assert_refused(&repeated(&run, 50), "more records than the limit");
}

#[test]
fn a_command_of_millions_of_empty_words_is_a_bomb() {
    let mut run = launch("1", 1, 1, &[]);
    run.info.command = vec![Text::default(); 7 << 20];
    assert_refused(&holding(run), "more memory than the limit");
}

#[test]
fn running_out_of_memory_is_an_error_and_no_abort() {
    let sandbox = holding(launch("1", 1, 1, &[]));
    std::fs::File::options().write(true).open(sandbox.path("job.iotrace")).unwrap().set_len(2 << 30).unwrap();
    assert_refused(&sandbox, "out of memory");
}

/// A run in which every number that can be is `value`.
fn absurd(value: i64, ranks: u32) -> Run {
    let mut run = launch("1", 1, 2, &[]);
    let mut totals = Vec::new();
    for (layer, rank) in Layer::BUILT_IN
        .into_iter()
        .flat_map(|layer| [Rank::All, Rank::One(u32::MAX), Rank::One(0)].map(|rank| (layer, rank)))
    {
        let mut record = Record::new(layer, rank, "/work/file");
        let definitions = Definition::ALL.iter().filter(|definition| definition.is_in(layer));
        definitions
            .flat_map(|definition| definition.members.iter())
            .for_each(|counter| record.set(counter, value));
        Totals::of(&record).add_to(&mut totals);
        run.push_record(&record);
        let (offset, length, start, end) = (Some(value), value, !value, value);
        let event =
            Event { layer, direction: Direction::Write, record: record.id, offset, length, start, end };
        run.push_event(&Traced { rank: u32::MAX, thread: u32::MAX, event });
    }
    let traffic =
        Traffic { opens: value, reads: value, writes: value, bytes_read: value, bytes_written: value };
    let heatmap = Heatmap {
        layer: Layer::POSIX,
        start: value,
        bin_nanos: value,
        read: vec![value; 100_000],
        written: vec![value],
    };
    run.info.ranks = ranks;
    run.processes[1] = Process {
        rank: u32::MAX,
        start: !value,
        end: value,
        threads: vec![Thread { number: u32::MAX, tid: 0, threads: u32::MAX, totals: totals.clone() }],
        totals,
        heatmaps: vec![heatmap],
        excluded: traffic,
        kernel: Some(traffic),
        dropped_events: value,
        ..Process::default()
    };
    run
}

#[test]
fn no_command_fails_on_absurd_values_or_trusts_the_number_of_ranks() {
    let mut failures = Vec::new();
    for (value, ranks) in [(i64::MAX, u32::MAX), (i64::MIN + 1, 1), (-1, u32::MAX), (1, 0), (0, 2)] {
        let sandbox = holding(absurd(value, ranks));
        for arguments in READERS {
            let Outcome { status, stderr, .. } = capped(&sandbox, arguments);
            if !matches!(status.code(), Some(0..=2))
                || stderr.contains("out of memory")
                || stderr.contains("Usage")
            {
                failures.push(format!("{arguments} with {value}: {status}: {:.300}", stderr.trim()));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_state_with_any_one_word_changed_is_read_or_refused() {
    let job = iotrace_tests::Traced::program("library/endings.c").arg("abort").env("IOTRACE_TRACE", "1");
    let job = job.run_to_any_end();
    let intact = std::fs::read(&job.state_paths()[0]).unwrap();
    let mut read = 0;
    for at in (0..intact.len()).step_by(8).filter(|&at| intact[at..at + 8] != [0; 8]) {
        for word in [0, 1, u64::MAX, i64::MAX as u64, 1 << 63, at as u64 / 8 * 0x1_0000_0001] {
            let mut bytes = intact.clone();
            bytes[at..at + 8].copy_from_slice(&word.to_ne_bytes());
            if let Ok(snapshot) = Snapshot::from_bytes(&bytes) {
                snapshot.in_progress();
                bytes_of(snapshot.to_run());
                read += 1;
            }
        }
    }
    assert!(read > 500, "only {read} states were read");
}

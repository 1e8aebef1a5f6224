//! Logs from a later version, with a layer that this one has never heard of.

use iotrace_counters::trace::Event;
use iotrace_counters::{Counter, Direction, Heatmap, Layer, LayerDefinition, Rank, Record, RecordsOf};
use iotrace_logfmt::{Run, Schema, Traced};

use crate::made::{MILLISECOND, START, bytes_of, holding, launch, write};

/// Only this test's process knows the layer. The command that reads the log does not.
fn with_later_layer(number: u8, module: &'static str) -> Run {
    let layer = Layer::try_from(number).unwrap();
    let (records, borrowed) = (RecordsOf::Members("arrays"), &[Counter::FILTERS]);
    layer.learn(|| LayerDefinition { module, library: "Zarr", level: 2, records, borrowed });
    let mut array = Record::of_member(layer, Rank::One(0), b"/work/out.zarr", b"heat");
    array.set_all([
        (Counter::WRITES, 3),
        (Counter::BYTES_WRITTEN, 3000),
        (Counter::F_WRITE_TIME, 50 * MILLISECOND),
        (Counter::FILTERS, 2),
    ]);
    let mut run = launch("7", 1, 1, &[write(0, "/work/out.zarr", 1000, 10), array.clone()]);
    run.schema = Schema::current([Layer::POSIX, layer]);
    run.processes[0].heatmaps.push(Heatmap::grid(layer, START, MILLISECOND, 4));
    let (direction, record) = (Direction::Write, array.id);
    let event = Event { layer, direction, record, offset: None, length: 1000, start: START, end: START + 9 };
    run.push_event(&Traced { rank: 0, thread: 0, event });
    run
}

#[test]
fn every_reader_shows_the_layer_under_its_own_name() {
    let sandbox = holding(with_later_layer(40, "ZARR_ARRAY"));
    sandbox.cli(["merge", "job.iotrace", "-o", "merged.iotrace"]).succeeds();
    for log in ["job.iotrace", "merged.iotrace"] {
        for (command, expected) in [
            (&["summary"][..], "Zarr arrays"),
            (&["summary", "--json"], "\"ZARR_ARRAY\""),
            (&["parse"], "ZARR_ARRAY_FILTERS\t2\t/work/out.zarr:heat"),
            (&["parse", "--json"], "\"ZARR_ARRAY_BYTES_WRITTEN\""),
            (&["parse", "--trace"], "ZARR_ARRAY\t0\t0\twrite"),
            (&["diff", log], "Zarr arrays"),
            (&["report", "-o", "-"], "Zarr arrays"),
            (&["export", "--to", "csv", "-o", "-"], "ZARR_ARRAY,0,"),
            (&["export", "--to", "perfetto", "-o", "-"], "Zarr"),
        ] {
            let outcome = sandbox.cli([command, &[log]].concat()).succeeds();
            assert!(
                outcome.stdout.contains(expected) && !outcome.stderr.contains("damage"),
                "{command:?}\n{outcome}"
            );
        }
    }
    sandbox.cli(["baseline", "job.iotrace", "-o", "io.toml"]).succeeds();
    sandbox.cli(["check", "job.iotrace", "--baseline", "io.toml"]).succeeds();
}

#[test]
fn a_name_that_is_no_plain_word_is_damage() {
    let bytes = bytes_of(with_later_layer(41, "<b>\x1b[31m"));
    let sandbox = iotrace_tests::Sandbox::new();
    sandbox.write("job.iotrace", bytes);
    let outcome = sandbox.cli(["parse", "job.iotrace"]);
    assert!(outcome.stderr.contains("the list of counters, are lost"), "{outcome}");
    assert!(outcome.stdout.contains("POSIX_WRITES\t1") && !outcome.stdout.contains("<b>"), "{outcome}");
}

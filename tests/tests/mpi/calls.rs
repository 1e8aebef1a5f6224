//! What each MPI-IO call counts.

use std::collections::BTreeSet;

use iotrace_counters::{Kind, Layer, Record};
use iotrace_logfmt::topic;
use iotrace_tests::{Family, Records};

use crate::{only_run, program, stacks, stacks_where};

#[track_caller]
fn assert_counts(file: &Records, name: &str, expected: &[(&str, i64)]) {
    for &(counter, value) in expected {
        assert_eq!(file.get(&format!("MPIIO_{counter}")), value, "{counter} of {name}");
    }
}

#[test]
fn every_flavour_of_read_and_write() {
    for stack in stacks() {
        let job = program("flavours.c", &stack, 2).run();
        let log = job.logs();
        let names = Records::matching(&log, "*").by_name("MPIIO_OPENS");
        assert_eq!(names.len(), if job.outcome.stdout.contains("large counts") { 28 } else { 14 });
        for path in names.keys() {
            let name = path.file_name().unwrap().to_str().unwrap();
            let collective = name.contains("_all") || name.contains("_ordered");
            let style = match name.split('_').next() {
                Some("POSTED") => "NB",
                Some("SPLIT") => "SPLIT",
                _ if collective => "COLL",
                _ => "INDEP",
            };
            let file = Records::matching(&log, name);
            for (calls, bytes, bin) in [("READS", "READ", "READ"), ("WRITES", "WRITTEN", "WRITE")] {
                let expected = [
                    (calls, 2),
                    (&format!("{style}_{calls}"), 2),
                    (&format!("BYTES_{bytes}"), 200),
                    (&format!("COLL_BYTES_{bytes}"), if collective { 200 } else { 0 }),
                    (&format!("SIZE_{bin}_AGG_0_100"), 2),
                    (&format!("EXTENT_{bin}_0_100"), 2),
                ];
                assert_counts(&file, name, &expected);
            }
            let others =
                [("COLL_OPENS", 2), ("SYNCS", 8), ("SEEKS", 8), ("COMBINER_NAMED", 4), ("RW_SWITCHES", 2)];
            assert_counts(&file, name, &others);
            assert_eq!(file.get("MPIIO_F_WAIT_TIME") > 0, matches!(style, "NB" | "SPLIT"), "{name}");
        }
    }
}

#[test]
fn every_way_to_complete_a_request() {
    for stack in stacks() {
        let ways = ["wait", "test", "waitany", "testany", "waitsome", "testsome", "waitall", "testall"];
        let mut traced = program("completions.c", &stack, 1);
        // MPICH aborts by itself if `MPI_Testall` meets one file request that is done and another that is not.
        if stack.family() != Family::OpenMpi {
            traced = traced.env("TESTALL_SINGLY", "1");
        }
        for statuses in ["ignore", "keep"] {
            let job = traced.clone().arg(statuses).run();
            for name in ways {
                let expected =
                    [("NB_READS", 2), ("BYTES_READ", 100), ("ACCESS1_ACCESS", 60), ("ACCESS2_ACCESS", 40)];
                assert_counts(&job.file(name), name, &expected);
            }
        }
    }
}

#[test]
fn a_freed_request_counts_what_it_asked_for() {
    // MPICH 4 never finishes a file request that is only asked for its status.
    for stack in stacks_where(|stack| stack.family() != Family::Mpich) {
        let job = program("completions.c", &stack, 1).arg("free").run();
        assert_counts(&job.file("free"), "free", &[("READS", 1), ("BYTES_READ", 100)]);
    }
}

#[test]
fn short_reads_count_what_arrived() {
    // Open MPI never finishes a non-blocking read that meets the end of the file.
    for stack in stacks_where(|stack| stack.family() != Family::OpenMpi) {
        let job = program("completions.c", &stack, 1).arg("short").run();
        assert_counts(&job.file("short"), "short", &[("READS", 2), ("BYTES_READ", 200)]);
    }
}

#[test]
fn combiners_and_extents() {
    for stack in stacks() {
        let log = program("datatypes.c", &stack, 1).run().logs();
        let names = Records::matching(&log, "*").by_name("MPIIO_OPENS");
        assert_eq!(names.len(), if stack.is_standard_abi() { 12 } else { 14 });
        for name in names.keys().map(|path| path.file_name().unwrap().to_str().unwrap()) {
            let combiner = format!("COMBINER_{}", if name == "large" { "CONTIGUOUS" } else { name });
            let extent = if name == "RESIZED" { "EXTENT_WRITE_1K_10K" } else { "EXTENT_WRITE_0_100" };
            let expected = [(combiner.as_str(), 1), (extent, 1), ("BYTES_WRITTEN", 8)];
            assert_counts(&Records::matching(&log, name), name, &expected);
        }
    }
}

#[test]
fn calls_that_move_no_data_with_hints_and_fatal_errors() {
    for stack in stacks() {
        let job = program("metadata.c", &stack, 2).run();
        let expected = [
            ("COLL_OPENS", 2),
            ("CLOSES", 2),
            ("RESIZES", 2),
            ("VIEWS", 4),
            ("HINTS", 4),
            ("COMBINER_CONTIGUOUS", 2),
            ("COMBINER_NAMED", 4),
            ("SEEKS", 2),
            ("SYNCS", 2),
            ("META_CALLS", 14),
        ];
        assert_counts(&job.file("out.dat"), "out.dat", &expected);
        assert_counts(&job.file("missing.dat"), "missing.dat", &[("FAILED_OPENS", 2), ("OPENS", 0)]);
        assert_counts(&job.file("tape.dat"), "tape.dat", &[("BYTES_WRITTEN", 8)]);
        assert_counts(
            &job.file("gone.dat"),
            "gone.dat",
            &[("INDEP_OPENS", 1), ("ALLOCATES", 1), ("UNLINKS", 1)],
        );
        // Not every MPI takes `ufs:` for the name of a driver. The record is that of the file that was made.
        let prefixed = if job.path("prefixed.dat").exists() { "prefixed.dat" } else { "ufs:prefixed.dat" };
        assert_counts(&job.file(prefixed), prefixed, &[("BYTES_WRITTEN", 4)]);

        let run = only_run(&job);
        let hints: Vec<_> = run.facts_on(topic::HINT).map(|hint| hint.value.to_string()).collect();
        assert_eq!(hints, ["cb_buffer_size=65536", "cb_nodes=1", "of_my_own=a b=c"]);
        assert!(run.facts_on(topic::HINT).all(|hint| hint.subject.ends_with(b"/out.dat")));
        assert!(run.facts_on(topic::VERSION).any(|fact| *fact.subject == *b"MPI" && fact.value.len() > 5));
    }
}

#[test]
fn the_trace_has_offsets_where_the_view_is_simple() {
    for stack in stacks() {
        let offsets = |source, name: &str| {
            let job = program(source, &stack, 2).env("IOTRACE_TRACE", "1").run();
            let (run, id) = (only_run(&job), Record::id_of(job.path(name).as_os_str().as_encoded_bytes()));
            let events = run.events().map(|traced| traced.event);
            let ours = events.filter(|event| event.layer == Layer::MPI_IO && event.record == id);
            ours.map(|event| event.offset).collect::<BTreeSet<_>>()
        };
        assert_eq!(offsets("metadata.c", "out.dat"), [Some(16 + 40), Some(16 + 44)].into());
        assert_eq!(offsets("../../cases/mpiio-empty-view.c", "out.dat"), [None, Some(64)].into());
    }
}

#[test]
fn the_runtimes_own_files_are_not_the_programs() {
    for stack in stacks() {
        let job = program("flavours.c", &stack, 2).run();
        let run = only_run(&job);
        let names = |layer: Option<Layer>| -> BTreeSet<_> {
            let records = run.records().filter(|record| layer.is_none_or(|layer| record.layer == layer));
            records.filter(|record| record.kind == Kind::File).map(|record| record.name).collect()
        };
        assert!(!names(Some(Layer::MPI_IO)).is_empty());
        let strays: Vec<_> = names(None).difference(&names(Some(Layer::MPI_IO))).cloned().collect();
        assert_eq!(strays, []);
    }
}

#[test]
fn threads_wait_for_their_own_requests() {
    // Open MPI crashes on this by itself.
    for stack in stacks_where(|stack| stack.family() != Family::OpenMpi) {
        let job = program("threads.c", &stack, 1).run();
        for name in ["t0", "t1", "t2", "t3"] {
            assert_counts(
                &job.file(name),
                name,
                &[("NB_WRITES", 200), ("WRITES", 200), ("BYTES_WRITTEN", 1600)],
            );
        }
    }
}

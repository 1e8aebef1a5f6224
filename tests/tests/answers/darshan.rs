//! The rules on Darshan's logs, which lack our own counters.

use std::env;
use std::path::Path;

use iotrace_tests::{Sandbox, Stack, Traced};

use crate::findings::{Findings, datasets, parallel, serial};

fn exported(program: Traced) -> Findings {
    let job = program.run();
    job.cli(["export", "--to", "darshan", "-o", "job.darshan"]).succeeds();
    Findings::in_sandbox(&job, &["job.darshan"])
}

#[test]
fn dropped_collective_io_is_inferred_without_its_reason() {
    let found = |bits| exported(datasets(&Stack::open_mpi(), 4, "checkpoint_with_bits", bits));
    found(32).starts_with("collective-dropped", "fields.h5:/grid", &["H5Pget_mpio_no_collective_cause"]);
    found(64).lack("collective-dropped").are_all_low();
}

#[test]
fn chunks_touched_are_worked_out_from_the_selections() {
    let found = exported(datasets(&Stack::open_mpi(), 1, "rows_into_chunks_of_height", 64));
    found.starts_with("chunk-mismatch", "fields.h5:/grid", &["64 times"]);
}

#[test]
fn rules_on_darshans_own_counters_fire_as_on_ours() {
    let mpi = |pattern, number| parallel(&Stack::open_mpi(), 4, pattern, number);
    for (program, code) in [
        (serial("read_blocks_by_step", 1237), "random-access"),
        (serial("sync_every", 1), "fsync-heavy"),
        (serial("spread_over_files", 2000), "metadata-heavy"),
        (mpi("interleave_independently", 1024), "independent-io"),
        (mpi("read_parts_apart_by", 0), "all-ranks-read-same"),
    ] {
        exported(program).starts_with(code, "", &[]);
    }
}

#[test]
#[ignore = "needs a checkout of darshan-hpc/darshan-logs in IOTRACE_TEST_DARSHAN_LOGS"]
fn every_public_log_gets_a_diagnosis_and_a_small_report() {
    let (folder, sandbox) = (env::var_os("IOTRACE_TEST_DARSHAN_LOGS").expect("it is set"), Sandbox::new());
    let logs = sandbox.tool("find", [folder.clone(), "-name".into(), "*.darshan".into()]).succeeds().stdout;
    assert!(!logs.is_empty(), "no logs in {}", Path::new(&folder).display());
    for log in logs.lines() {
        let findings = Findings::in_sandbox(&sandbox, &[log]);
        if log.contains("release_logs/mpi-io-test") {
            findings.are_all_low();
        }
        sandbox.cli(["report", log, "-o", "page.html"]).succeeds();
        assert!(sandbox.size("page.html") < 2_000_000, "{log}");
    }
}

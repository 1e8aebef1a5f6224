//! The gate on the sample jobs: each passes its committed baseline unchanged, and fails with its switch.

use std::fs;
use std::path::PathBuf;

use iotrace_tests::{Job, Sandbox, Stack, Traced, repository, venv_program};

use crate::support::{Project, Verdict};

fn example(path: &str) -> PathBuf {
    repository().join("examples").join(path)
}

/// Returns the verdict on the run with the switch. Undoing that regression must pass, too.
#[track_caller]
fn gate(name: &str, switch: &str, run: impl Fn(&[&str]) -> Job) -> Verdict {
    let project = Project::with_text(fs::read(example(name).join("io-baseline.toml")).unwrap());
    let (unchanged, switched) = (run(&[]), run(&[switch]));
    project.check(&unchanged, &[]).succeeds();
    let verdict = project.verdict(&switched, 1);
    assert!(!Project::learning(&[switched]).verdict(&unchanged, 0).improvements().is_empty());
    verdict
}

#[test]
fn a_conversion_that_drops_collective_io_fails() {
    for stack in &Stack::all_where(Stack::has_hdf5) {
        let program = Traced::program(example("checkpoint/checkpoint.c")).hdf5().mpi(stack, 4).through_run();
        let verdict = gate("checkpoint", "--double", |args| program.clone().args(args).run());
        verdict.assert_regressed("ckpt_*.h5:/density H5D collective_write_share 1 0");
        verdict.assert_regressed("*.h5 H5D independent_writes 24");
        let is_flood =
            |change: &&serde_json::Value| change["layer"] == "POSIX" && change["metric"] == "writes";
        let flood = verdict.0["regressions"].as_array().unwrap().iter().find(is_flood).unwrap();
        assert!(flood["before"].as_i64() < Some(100) && flood["after"].as_i64() > Some(24_576), "{flood}");
    }
}

#[test]
fn a_flush_every_step_fails() {
    let program = Traced::program(example("timeseries/timeseries.c")).hdf5().through_run();
    let verdict = gate("timeseries", "--flush", |args| program.clone().args(args).run());
    verdict.assert_regressed("series.h5 H5F syncs 0 1024");
}

#[test]
fn an_hdf5_file_left_by_an_earlier_run_is_no_regression() {
    let program = Traced::program(example("timeseries/timeseries.c")).hdf5();
    let (first, second) = (program.clone().run(), Sandbox::new());
    fs::copy(first.path("series.h5"), second.path("series.h5")).unwrap();
    Project::learning(&[first]).verdict(&program.inside(&second).run(), 0);
}

#[test]
fn reads_across_the_chunks_fail() {
    let reader = Traced::command(venv_program("python")).arg(example("reader/reader.py"));
    let verdict = gate("reader", "--by-band", |args| {
        let input = reader.clone().arg("--create").bare().run();
        reader.clone().args(args).inside(&input).through_run().run()
    });
    verdict.assert_regressed("frames.h5:/frames H5D read_amplification 1 8");
}

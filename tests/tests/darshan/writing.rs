//! Our exports, with PyDarshan and Drishti as the judges.

use std::fs;
use std::os::unix::fs::MetadataExt;

use iotrace_tests::{Sandbox, Stack, Traced, repository};
use serde_json::json;

use crate::judges::{agreed_with_pydarshan, darshan_logs_under, example, reports_on};
use crate::sample::{empty_run, full_run, save, writes};

fn export(sandbox: &Sandbox, log: &str, output: &str) -> String {
    sandbox.cli(["export", "--to", "darshan", log, "-o", output]).succeeds().stderr
}

fn parsed(sandbox: &Sandbox, log: &str) -> String {
    sandbox.cli(["parse", "--all", log]).succeeds().stdout
}

#[test]
fn every_counter_of_every_module_reaches_pydarshan() {
    let sandbox = Sandbox::new();
    let log = save(&sandbox, "job.iotrace", full_run());
    export(&sandbox, "job.iotrace", "job.darshan");
    let agreed = agreed_with_pydarshan(&sandbox, "export", &[log, "job.darshan".into()]);
    let expected = json!({
        "POSIX": 2 * 86, "MPI-IO": 2 * 68, "H5F": 2 * 8, "H5D": 2 * 112, "PNETCDF_FILE": 2 * 17,
        "PNETCDF_VAR": 2 * 138, "STDIO": 2 * 29, "HEATMAP": 3 * 61, "trace of POSIX": 2, "trace of MPI-IO": 2,
    });
    assert_eq!(agreed, expected);
}

#[test]
fn a_traced_mpi_job_opens_in_pydarshan_and_drishti() {
    let stack = Stack::all().into_iter().find(Stack::has_hdf5).expect("a stack has HDF5");
    let mpitest = Traced::program(repository().join("examples/mpitest/mpitest.c")).hdf5().mpi(&stack, 4);
    let job = mpitest.env("IOTRACE_TRACE", "1").run();
    export(&job, job.log_path().to_str().unwrap(), "job.darshan");
    let agreed = agreed_with_pydarshan(&job, "export", &[job.log_path(), "job.darshan".into()]);
    for module in ["POSIX", "STDIO", "MPI-IO", "H5F", "H5D", "HEATMAP", "trace of POSIX", "trace of MPI-IO"] {
        assert!(agreed[module].as_i64() > Some(0), "{module} is not in {agreed}");
    }
    let (summary, drishti) = reports_on(&job, "job.darshan");
    assert!(summary.contains("mpitest") && summary.contains("Heat Map: DXT_MPIIO"));
    assert!(drishti.contains("PROCESSES") && drishti.contains("MPI-IO"), "{drishti}");
}

#[test]
fn run_writes_a_darshan_log_that_opens_whatever_the_names() {
    // A name that is not UTF-8, one with a newline, and a command line that is longer than the format's room.
    let script = "printf 12345 > $'\\xff.dat'; printf 123 > $'two\\nlines'; cp two* copy.dat; true";
    let job = Traced::command("bash").args(["-c", script, &"é".repeat(3000)]);
    let job = job.through_run_with(["-o", "job.darshan"]).run();
    assert_eq!(job.log_paths(), Vec::<std::path::PathBuf>::new());
    assert_eq!(job.path("job.darshan").metadata().unwrap().mode() & 0o777, 0o600);
    agreed_with_pydarshan(&job, "read", &["job.darshan".into()]);
    let text = parsed(&job, "job.darshan");
    for part in [r"\\xff.dat", r"two\\nlines", "copy.dat", "é<TRUNCATED>\n", "# nprocs: 2\n"] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    reports_on(&job, "job.darshan");
}

#[test]
fn a_darshan_log_converts_to_the_current_format_unchanged() {
    let (sandbox, log) = (Sandbox::new(), example("example.darshan"));
    export(&sandbox, &log, "current.darshan");
    agreed_with_pydarshan(&sandbox, "read", &["current.darshan".into()]);
    let rows = |log| {
        let mut rows: Vec<_> = parsed(&sandbox, log).lines().map(str::to_owned).collect();
        rows.retain(|row| !row.starts_with("# darshan log version"));
        rows.sort();
        rows
    };
    assert!(rows(&log) == rows("current.darshan"));
}

#[test]
fn a_folder_converts_job_by_job_and_bad_logs_are_listed() {
    let sandbox = Sandbox::new();
    for (name, id, job_id) in [("a", 1, "7"), ("day2/b", 2, "8"), ("day2/c", 3, "8")] {
        let mut run = empty_run(id, name);
        (run.info.job_id, run.info.mpi, run.info.ranks) = (job_id.into(), false, 1);
        run.processes.truncate(1);
        run.push_record(&writes("/scratch/out", 1, 100));
        save(&sandbox, &format!("logs/{name}.iotrace"), run);
    }
    sandbox.write("logs/bad.iotrace", "rubbish");
    // Converting in place twice must not convert the first results.
    for output in ["converted", "logs", "logs"] {
        let notes = export(&sandbox, "logs", output);
        assert!(notes.contains("skipped logs/bad.iotrace") && notes.contains("exported 2 jobs"), "{notes}");
        let expected = ["a.darshan", "day2/b.darshan"].map(|name| sandbox.path(output).join(name));
        assert_eq!(darshan_logs_under(&sandbox.path(output)), expected);
    }
    let text = parsed(&sandbox, "converted/day2/b.darshan");
    assert!(text.contains("# nprocs: 2\n") && text.contains("total_POSIX_BYTES_WRITTEN: 200\n"), "{text}");
}

#[test]
fn two_launches_of_one_job_get_a_log_each() {
    let sandbox = Sandbox::new();
    for id in [1, 2] {
        let mut run = empty_run(id, "app");
        run.info.job_id = "77.batch".into();
        run.push_record(&writes(format!("/scratch/{id}"), 1, 100));
        save(&sandbox, &format!("logs/{id}.iotrace"), run);
    }
    assert!(export(&sandbox, "logs", "job.darshan").contains("another MPI launch went to job-2.darshan"));
    for (log, own, other) in [("job.darshan", 1, 2), ("job-2.darshan", 2, 1)] {
        let text = parsed(&sandbox, log);
        assert!(
            text.contains(&format!("/scratch/{own}\t")) && !text.contains(&format!("/scratch/{other}\t"))
        );
        assert!(text.contains("# jobid: 77.batch\n") && text.contains("# nprocs: 2\n"), "{text}");
    }
}

#[test]
fn what_a_log_lacks_is_still_known_after_export() {
    let (sandbox, mut run) = (Sandbox::new(), full_run());
    run.processes.remove(0);
    run.processes[0].dropped_events = 5;
    save(&sandbox, "job.iotrace", run);
    export(&sandbox, "job.iotrace", "job.darshan");
    let text = parsed(&sandbox, "job.darshan");
    assert!(text.contains("incomplete: rank 0 of 2 is missing"), "{text}");
    assert!(text.contains("DXT_POSIX module is marked as partial"), "{text}");
}

#[test]
fn filters_apply_and_the_input_is_never_replaced() {
    let sandbox = Sandbox::new();
    save(&sandbox, "job.iotrace", full_run());
    sandbox
        .cli(["export", "--to", "darshan", "job.iotrace", "--layer", "stdio", "-o", "x.darshan"])
        .succeeds();
    let agreed = agreed_with_pydarshan(&sandbox, "read", &["x.darshan".into()]);
    assert_eq!(agreed, json!({"STDIO": 2 * 29, "HEATMAP": 61}));

    let before = fs::read(sandbox.path("x.darshan")).unwrap();
    let refusal = sandbox.cli(["export", "--to", "json", "x.darshan", "-o", "./x.darshan"]).exits(2);
    assert!(refusal.stderr.contains("would replace the log"), "{refusal}");
    assert_eq!(fs::read(sandbox.path("x.darshan")).unwrap(), before);
}

#[test]
fn a_pipe_gets_the_same_bytes_as_a_file() {
    let sandbox = Sandbox::new();
    save(&sandbox, "job.iotrace", full_run());
    export(&sandbox, "job.iotrace", "job.darshan");
    let line = r#""$0" export --to darshan job.iotrace -o /dev/stdout | cmp - job.darshan"#;
    sandbox.tool("sh", ["-c", line, iotrace_tests::cli_path().to_str().unwrap()]).succeeds();
}

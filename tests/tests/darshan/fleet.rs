//! A folder of many jobs as one Parquet data set.

use std::fs;

use iotrace_counters::{Counter, NANOS_PER_SECOND};
use iotrace_tests::{Outcome, Sandbox, repository};
use serde_json::json;

use crate::judges::{duckdb, example};
use crate::sample::{empty_run, full_run, save, writes};

const GIB: i64 = 1 << 30;

fn export(sandbox: &Sandbox) -> Outcome {
    sandbox.cli(["export", "--to", "parquet", "logs", "-o", "fleet"])
}

#[test]
fn our_logs_and_darshans_make_one_data_set_and_bad_ones_are_listed() {
    let sandbox = Sandbox::new();
    for id in 100..300 {
        let mut run = empty_run(id, "app");
        (0..50).for_each(|file| run.push_record(&writes(format!("/scratch/{file}"), 2, 5)));
        save(&sandbox, &format!("logs/{}/{id}.iotrace", id % 7), run);
    }
    save(&sandbox, "logs/traced.iotrace", full_run());
    sandbox.write("logs/theirs.darshan", fs::read(example("ior_hdf5_example.darshan")).unwrap());
    sandbox.write("logs/empty.darshan", "");
    sandbox.write("logs/3/bad.iotrace", "rubbish");
    sandbox.write("fleet/jobs/part-00099.parquet", "from an earlier export");
    sandbox.write("fleet/jobs/README", "the site's own");

    let notes = export(&sandbox).succeeds().stderr;
    for note in ["skipped logs/empty.darshan: the file is empty", "skipped logs/3/bad.iotrace", "202 jobs"] {
        assert!(notes.contains(note), "{notes}");
    }
    let answers = duckdb(
        &sandbox,
        &[
            "SELECT format, count(*), count(DISTINCT job_key) FROM 'fleet/jobs/*.parquet' GROUP BY 1 ORDER BY 1",
            "SELECT count(*), sum(r.bytes_written) FROM 'fleet/records/*.parquet' r \
         JOIN 'fleet/jobs/*.parquet' j USING (job_key) WHERE j.command = 'app -v'",
            "SELECT format, sum(length) FROM 'fleet/events/*.parquet' JOIN 'fleet/jobs/*.parquet' USING (job_key) \
         WHERE layer = 'POSIX' AND operation = 'write' GROUP BY 1 ORDER BY 1",
        ],
    );
    let expected = json!([
        [["darshan", 1, 1], ["iotrace", 201, 201]],
        [[10_000, 100_000]],
        [["darshan", 4_195_800], ["iotrace", 512]],
    ]);
    assert_eq!(answers, expected);
    assert_eq!(sandbox.read("fleet/jobs/README"), "the site's own");
}

#[test]
fn a_folder_without_a_readable_log_leaves_the_earlier_data_set() {
    let sandbox = Sandbox::new();
    sandbox.write("fleet/jobs/part-00000.parquet", "earlier");
    sandbox.write("logs/notes.txt", "not a log");
    assert!(export(&sandbox).exits(2).stderr.contains("logs: the folder holds no"));
    sandbox.write("logs/bad.iotrace", "rubbish");
    assert!(export(&sandbox).exits(2).stderr.contains("no log could be read"));
    assert_eq!(sandbox.read("fleet/jobs/part-00000.parquet"), "earlier");
}

#[test]
fn the_documented_queries_give_the_right_answers() {
    let sandbox = Sandbox::new();
    let jobs = [
        ("tiny", "/home/log", 1 << 24, 64),
        ("tiny", "/scratch/a", 1 << 20, 1024),
        ("bulk", "/scratch/b", 4, GIB),
    ];
    for (id, (program, file, count, size)) in (1..).zip(jobs) {
        let (mut run, mut record) = (empty_run(id, program), writes(file, count, size));
        record.set(Counter::F_WRITE_TIME, id as i64 * NANOS_PER_SECOND);
        run.push_record(&record);
        save(&sandbox, &format!("logs/{id}.iotrace"), run);
    }
    export(&sandbox).succeeds();

    let page = fs::read_to_string(repository().join("docs/export.md")).unwrap();
    let queries: Vec<_> =
        page.split("```sql\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    let expected = json!([
        [["lustre", "/scratch", 2, 0.0, 5.0], ["ext4", "/", 1, 0.0, 1.0]],
        [["tiny", 2, (1 << 24) + (1 << 20), 100.0]],
        [
            ["3", 1000, "bulk", 2, 3.0, 50.0],
            ["2", 1000, "tiny", 2, 2.0, 33.0],
            ["1", 1000, "tiny", 2, 1.0, 17.0]
        ],
        [
            ["bulk", "/scratch", "writes", 3.0],
            ["tiny", "/scratch", "writes", 2.0],
            ["tiny", "/", "writes", 1.0]
        ],
    ]);
    assert_eq!(duckdb(&sandbox, &queries), expected);
}

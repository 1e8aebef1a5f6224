//! JSON, CSV and Parquet hold the same tables, whose columns are documented and stable.

use std::fs;

use iotrace_tests::{Sandbox, repository};
use serde_json::json;

use crate::judges::{duckdb, example};
use crate::sample::{FILE, empty_run, full_run, save, writes};

const TABLES: [&str; 9] =
    ["jobs", "records", "events", "activity", "findings", "verdicts", "steps", "sites", "regions"];

fn with_sample() -> Sandbox {
    let sandbox = Sandbox::new();
    save(&sandbox, "job.iotrace", full_run());
    sandbox
}

fn csv(sandbox: &Sandbox, table: &str) -> String {
    sandbox.cli(["export", "--to", "csv", "--table", table, "job.iotrace"]).succeeds().stdout
}

#[test]
fn json_holds_each_counter_in_its_unit() {
    let document = with_sample().cli(["export", "--to", "json", "job.iotrace"]).succeeds().json();
    let job = &document["jobs"][0];
    let dataset = job["records"].as_array().unwrap().iter().find(|record| record["layer"] == "H5D").unwrap();
    let expected = [
        (job, json!({"job_id": "42", "program": "app", "start_time": "2026-01-01T00:00:00.000000Z"})),
        (job, json!({"run_seconds": 3.0, "ranks": 2, "hosts": 2, "bytes_written": 4 * 47, "complete": true})),
        (dataset, json!({"rank": -1, "file": FILE, "dataset": "/grid", "fs_type": "lustre", "writes": 46})),
        (dataset, json!({"f_write_time": 0.048, "f_write_start_timestamp": 0.049, "size_write_0_100": 57})),
        (dataset, json!({"file_rec_id": job["records"][0]["record_id"], "job_key": job["job_key"]})),
        (&job["events"][0], json!({"operation": "read", "offset": 4096, "length": 512, "end_seconds": 3e-6})),
        (&job["events"][2], json!({"layer": "MPI-IO", "name": FILE, "rank": 1, "offset": null})),
    ];
    for (row, cells) in expected {
        cells
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(name, value)| assert_eq!(row.get(name), Some(value), "{name}"));
    }
    assert_eq!(dataset.get("fsyncs"), None);
}

#[test]
fn what_darshan_did_not_measure_is_null() {
    let document =
        Sandbox::new().cli(["export", "--to", "json", &example("example.darshan")]).succeeds().json();
    let record = &document["jobs"][0]["records"][0];
    assert_eq!((&record["layer"], &record["opens"]), (&json!("POSIX"), &json!(2049)));
    assert_eq!([record.get("dups"), record.get("closes")], [Some(&json!(null)); 2]);
}

#[test]
fn csv_and_parquet_agree_in_every_cell() {
    let sandbox = with_sample();
    for (table, rows) in TABLES.into_iter().zip([1, 2 * iotrace_counters::Layer::BUILT_IN.len(), 6]) {
        sandbox.write("table.csv", csv(&sandbox, table));
        sandbox
            .cli(["export", "--to", "parquet", "--table", table, "job.iotrace", "-o", "t.parquet"])
            .succeeds();
        let copy = "CREATE TABLE copy AS FROM 't.parquet' LIMIT 0; COPY copy FROM 'table.csv' (HEADER)";
        let compare = format!("{copy}; SELECT count(*) FROM (FROM copy INTERSECT ALL FROM 't.parquet')");
        assert_eq!(duckdb(&sandbox, &[&compare]), json!([[[rows]]]), "{table}");
    }
}

#[test]
fn no_csv_cell_is_a_formula() {
    let (sandbox, mut run) = (Sandbox::new(), empty_run(1, "=cmd|'/c calc'!A1"));
    let names = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r=1", "a,\"b\"\n=1"];
    names.iter().for_each(|&name| run.push_record(&writes(name, 1, 1)));
    save(&sandbox, "job.iotrace", run);
    sandbox.cli(["export", "--to", "csv", "job.iotrace", "-o", "."]).succeeds();
    let cells = duckdb(&sandbox, &["SELECT list(name) FROM 'records.csv'", "SELECT program FROM 'jobs.csv'"]);
    let guarded = ["'=1+1", "'+1", "'-1", "'@SUM(A1)", "' =1", r"\t=1", r"\x0d=1", r#"a,"b"\n=1"#];
    assert_eq!(cells, json!([[[guarded]], [["c calc'!A1"]]]));
}

/// New columns may be added to the list; none may leave it or change its type.
#[test]
fn no_column_is_renamed_retyped_or_removed() {
    let sandbox = with_sample();
    sandbox.cli(["export", "--to", "parquet", "job.iotrace", "-o", "set"]).succeeds();
    let describe = |table| {
        format!(
            "SELECT '{table} ' || column_name || ' ' || column_type FROM (DESCRIBE 'set/{table}/*.parquet')"
        )
    };
    let found = duckdb(&sandbox, &[&TABLES.map(describe).join(" UNION ALL ")]);
    const PROMISED: &str = include_str!("columns.txt");
    assert_ne!(PROMISED.lines().count(), 0);
    for promised in PROMISED.lines() {
        assert!(found[0].as_array().unwrap().contains(&json!([promised])), "{promised}");
    }
}

#[test]
fn every_column_but_the_counters_is_documented() {
    let (sandbox, page) = (with_sample(), fs::read_to_string(repository().join("docs/export.md")).unwrap());
    for table in TABLES {
        let section =
            page.split("\n### ").find(|section| section.starts_with(&format!("`{table}`"))).unwrap();
        let text = csv(&sandbox, table);
        let columns = text.lines().next().unwrap().split(',').take_while(|&column| column != "opens");
        assert_ne!(columns.clone().count(), 0, "{table}");
        for column in columns {
            assert!(section.contains(&format!("`{column}`")), "{table}.{column}");
        }
    }
}

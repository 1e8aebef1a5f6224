//! The timeline of a real MPI and HDF5 job.

use std::collections::{BTreeMap, BTreeSet};

use iotrace_tests::{Job, Stack, Traced, repository};
use serde_json::Value;

use crate::judges::{given, script};

const STACKED: &str = "HDF5 write > MPI-IO write > POSIX write";

fn mpitest(stack: &Stack) -> Job {
    let mpitest = Traced::program(repository().join("examples/mpitest/mpitest.c")).hdf5().mpi(stack, 4);
    let job = mpitest.env("IOTRACE_TRACE", "1").run();
    job.cli(["export", "--to", "perfetto", "-o", "trace.json"]).succeeds();
    job
}

/// The format nests complete events by their times, and does not allow those of one thread to overlap in part.
#[test]
fn calls_nest_by_rank_and_thread_as_the_format_demands() {
    for stack in Stack::all_where(Stack::has_hdf5) {
        let trace: Value = serde_json::from_str(&mpitest(&stack).read("trace.json")).unwrap();
        let (mut names, mut open, mut paths) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        for entry in trace["traceEvents"].as_array().unwrap() {
            let (pid, tid) = (entry["pid"].as_i64().unwrap(), entry["tid"].as_i64());
            if entry["ph"] == "M" {
                names.insert((pid, tid), entry["args"]["name"].as_str().unwrap());
                continue;
            }
            assert!(entry["ph"] == "X" && names.contains_key(&(pid, tid)), "{entry}");
            let [start, duration] =
                ["ts", "dur"].map(|key| (entry[key].as_f64().unwrap() * 1000.0).round() as i64);
            let outer: &mut Vec<(i64, &str)> = open.entry((pid, tid)).or_default();
            outer.retain(|&(end, _)| end > start);
            assert!(outer.iter().all(|&(end, _)| start + duration <= end), "{entry} on {stack}");
            outer.push((start + duration, entry["name"].as_str().unwrap()));
            let path = outer.iter().map(|call| call.1).collect::<Vec<_>>().join(" > ");
            *paths.entry(path).or_insert(0) += 1;
        }
        let ranks =
            names.iter().filter(|(key, _)| key.1.is_none()).filter_map(|(_, name)| name.split(' ').nth(2));
        assert_eq!(ranks.collect::<BTreeSet<_>>(), ["0", "1", "2", "3"].into(), "on {stack}");
        assert_eq!([paths["HDF5 write"], paths["STDIO write"]].map(|count| count >= 4), [true; 2]);
        assert!(paths.contains_key(STACKED), "{paths:?} on {stack}");
    }
}

#[test]
#[ignore = "needs node, and in IOTRACE_TEST_PERFETTO the folder of Perfetto's web page that has engine_bundle.js"]
fn perfettos_own_reader_takes_every_call_and_nests_them() {
    for stack in Stack::all_where(Stack::has_hdf5) {
        let job = mpitest(&stack);
        let queries = [
            "SELECT count(*) FROM stats WHERE severity IN ('error', 'data_loss') AND value > 0",
            "SELECT count(*) FROM slice",
            "SELECT count(*) FROM process WHERE name LIKE '% rank %'",
            "SELECT top.name || ' > ' || middle.name || ' > ' || low.name FROM slice low \
             JOIN slice middle ON low.parent_id = middle.id JOIN slice top ON middle.parent_id = top.id \
             WHERE low.name = 'POSIX write'",
        ];
        let words = [script("perfetto.js"), given("IOTRACE_TEST_PERFETTO"), "trace.json".into()];
        let answers = job.tool("node", words.into_iter().chain(queries.map(Into::into))).succeeds().stdout;
        let calls = job.read("trace.json").matches(r#""ph":"X""#).count();
        assert_eq!(answers, format!("0\n{calls}\n4\n{STACKED}\n"), "on {stack}");
    }
}

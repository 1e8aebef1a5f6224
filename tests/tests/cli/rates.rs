//! I/O time and rates have one definition, which every command follows.

use iotrace_counters::{Counter, Layer, Rank};
use iotrace_tests::Sandbox;

use crate::made::{MILLISECOND, launch, record, save};

const MIB: i64 = 1 << 20;

/// Each rank spends 500 ms in a collective write. Rank 0 alone writes all 100 MiB, in 400 ms.
fn one_aggregator(sandbox: &Sandbox, name: &str, ranks: u32) {
    let writing = |layer, rank, bytes, millis: i64| {
        let values = [
            (Counter::WRITES, 1),
            (Counter::BYTES_WRITTEN, bytes),
            (Counter::F_WRITE_TIME, millis * MILLISECOND),
        ];
        record(layer, Rank::One(rank), "/work/out", &values)
    };
    let mut records: Vec<_> =
        (0..ranks).map(|rank| writing(Layer::MPI_IO, rank, 100 * MIB / i64::from(ranks), 500)).collect();
    let mut nested = writing(Layer::POSIX, 0, 100 * MIB, 400);
    nested.set(Counter::F_NESTED_TIME, 400 * MILLISECOND);
    records.push(nested);
    save(sandbox, name, launch(name, ranks.into(), ranks, &records));
}

#[test]
fn a_rate_is_over_the_time_of_the_ranks_that_did_the_work() {
    let sandbox = Sandbox::new();
    one_aggregator(&sandbox, "four.iotrace", 4);
    one_aggregator(&sandbox, "eight.iotrace", 8);
    let printed = |line: &str| sandbox.cli(line.split(' ')).succeeds();
    for filter in ["", " --path out", " --rank 0-3"] {
        let summary = printed(&format!("summary --json four.iotrace{filter}")).json();
        let rates = summary["layers"]
            .as_array()
            .unwrap()
            .iter()
            .map(|layer| layer["bytes_per_second"].as_f64().unwrap());
        assert_eq!(Vec::from_iter(rates.map(|rate| (rate / MIB as f64).round())), [250.0, 200.0], "{filter}");
        assert_eq!(summary["io_seconds"], 0.5, "{filter}");
    }
    assert!(printed("diagnose four.iotrace").stdout.contains("other work          500 ms    50%"));
    let page = printed("report four.iotrace -o -").stdout;
    assert!(page.contains("500 ms") && page.contains("50%"));
    let diff = sandbox.cli(["diff", "--json", "four.iotrace", "eight.iotrace"]).exits(1).json();
    assert_eq!(diff["old"]["io_seconds"], 0.5, "{diff}");
    let scale = printed("scale --json four.iotrace eight.iotrace").json();
    assert_eq!(scale["points"][0]["io_seconds"], 0.5, "{scale}");
    let job = printed("export --to json four.iotrace -o -").json();
    assert_eq!(job["jobs"][0]["elapsed_io_seconds"], 0.5, "{job}");

    printed("export --to darshan four.iotrace -o four.darshan");
    assert!(printed("summary four.darshan").stdout.contains("400 ms  250 MiB/s"));
}

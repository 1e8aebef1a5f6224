//! The verdict on the recorded jobs in `tests/corpus`.

use iotrace_tests::{Sandbox, repository};
use serde_json::Value;

fn summary(log: &str) -> Value {
    let path = repository().join("tests/corpus/logs").join(log);
    Sandbox::new().cli(["summary".as_ref(), "--json".as_ref(), path.as_os_str()]).succeeds().json()
}

#[test]
fn its_parts_add_up_to_the_run_and_agree_with_the_time_in_io() {
    let logs = Vec::from_iter(std::fs::read_dir(repository().join("tests/corpus/logs")).unwrap().flatten());
    assert!(logs.len() >= 95);
    for log in logs.iter().map(|log| log.file_name().into_string().unwrap()) {
        let job = summary(&log);
        let sum = |key: &str, apart_from: &[&str]| -> f64 {
            let parts = job["verdict"]["parts"].as_array().unwrap().iter();
            parts
                .filter(|part| !apart_from.contains(&part["part"].as_str().unwrap()))
                .map(|part| part[key].as_f64().unwrap())
                .sum()
        };
        let pairs = [
            (sum("share", &[]), 1.0),
            (sum("seconds", &[]), job["run_seconds"].as_f64().unwrap()),
            (sum("seconds", &["other work", "page faults"]), job["io_seconds"].as_f64().unwrap()),
        ];
        assert!(pairs.iter().all(|(sum, whole)| (sum - whole).abs() < 1e-6), "{log}: {pairs:?}");
    }
}

#[test]
fn its_headline_names_the_largest_part() {
    for (log, words) in [
        ("gzip-level.slow", "work inside HDF5. The first finding could save"),
        ("late-rank.slow", "waiting for ranks"),
        ("mapped-in-turn.slow", "page faults"),
        ("sqlite-autocommit.slow", "syncs on /"),
        ("imports.slow", "metadata on /"),
        ("fio-on-slow-storage.slow", "in calls of 1.00 MiB: the storage sets the pace"),
        ("xz.healthy", "I/O is not the problem"),
    ] {
        let headline = summary(&format!("{log}.iotrace"))["verdict"]["headline"].to_string();
        assert!(headline.contains(words), "{log}: {headline}");
    }
}

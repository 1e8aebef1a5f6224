//! A ring is read as the liburing that made it lays it out. The case `io-uring` uses the real library.

use iotrace_logfmt::topic;
use iotrace_tests::{Job, Program, Traced};

const FILES: [&str; 4] = ["first.dat", "double.dat", "mixed.dat", "timeout.dat"];
const OF_VERSION_1: [i64; 4] = [1 + 2, 0, 0, 0];
const OF_VERSION_2: [i64; 4] = [0, 1 + 4, 0, 1 + 2];

fn run(versions: &[u32]) -> Job {
    let mock = |version| Program::new("library/mock-liburing.c").flags([format!("-DVERSION={version}")]);
    let mocks = versions.iter().map(|version| mock(version).shared().build());
    Traced::program("library/run-plug-ins.c").flags(["-ldl"]).args(mocks).run()
}

fn bytes_written(job: &Job) -> [i64; 4] {
    FILES.map(|name| job.file(name).get("POSIX_BYTES_WRITTEN"))
}

#[test]
fn a_ring_of_version_1_is_not_read_past_its_end() {
    assert_eq!(bytes_written(&run(&[1])), OF_VERSION_1);
}

#[test]
fn the_setup_of_a_ring_of_version_2_says_which_entries_count() {
    assert_eq!(bytes_written(&run(&[2])), OF_VERSION_2);
}

#[test]
fn each_of_two_versions_gets_its_own_rings_and_the_second_is_flagged() {
    for (versions, of_first) in [([1, 2], OF_VERSION_1), ([2, 1], OF_VERSION_2)] {
        let job = run(&versions);
        assert_eq!(bytes_written(&job), of_first);
        let log = job.logs();
        let blind_spots = log.runs.iter().flat_map(|run| run.facts_on(topic::BLIND_SPOT));
        assert_eq!(blind_spots.filter(|fact| fact.subject == "second-liburing".into()).count(), 1);
    }
}

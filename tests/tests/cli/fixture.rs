//! Logs of every released format version stay readable. Never make a fixture anew to mend this test.

use iotrace_logfmt::{Log, topic};
use iotrace_tests::{Records, Sandbox, repository};

#[test]
fn version_1_opens_whole() {
    opens_whole("log-v1.iotrace");
}

#[test]
fn version_2_opens_whole() {
    opens_whole("log-v2.iotrace");
}

#[test]
fn version_3_opens_whole() {
    opens_whole("log-v3.iotrace");
}

/// The fixture is a script that fails after an `ncgen`, a `dd oflag=sync` through a link, a rename and a static program.
#[test]
fn what_version_3_added_opens_whole() {
    let path = repository().join("tests/fixtures/log-v3-script.iotrace");
    let log = Log::open(&path).unwrap();
    assert_eq!(log.damage, []);
    assert_eq!(Records::matching(&log, "grid.nc:height").get("NETCDF_VAR_BYTES_WRITTEN"), 12);
    assert_eq!(Records::matching(&log, "draft").get("POSIX_OPEN_FLAGS"), 2 | 24);
    assert!(log.runs.iter().flat_map(|run| &run.processes).any(|process| process.resources.is_some()));
    let summary = Sandbox::new().cli(["summary".as_ref(), path.as_os_str()]).succeeds().stdout;
    assert!(
        summary.contains("store/result") && summary.contains("/sbin/ldconfig was not traced"),
        "{summary}"
    );
}

/// The fixture enters one region three times, and each time makes 10,000 writes on line 8 of `steps.c`.
#[test]
fn the_sites_and_regions_of_version_3_open_whole() {
    let path = repository().join("tests/fixtures/log-v3-sites.iotrace");
    let by = |what| Sandbox::new().cli(["summary", "--json", "--by", what, path.to_str().unwrap()]);
    let (site, region) = (&by("site").succeeds().json()[0], &by("region").succeeds().json()[0]);
    assert_eq!((&site["function"], &site["line"]), (&"main".into(), &8.into()));
    assert_eq!((&region["entries"], &region["writes"]), (&3.into(), &30_000.into()));
}

/// The fixture is a `tar -cf both.tar empty small` of files with 0 and 300 bytes.
#[test]
fn the_briefs_of_version_2_open_whole() {
    let log = Log::open(&repository().join("tests/fixtures/log-v2-briefs.iotrace")).unwrap();
    assert_eq!(log.damage, []);
    for (file, counter, value) in [
        ("empty", "POSIX_STATS", 2),
        ("empty", "POSIX_READS", 0),
        ("small", "POSIX_OPENS", 1),
        ("small", "POSIX_BYTES_READ", 300),
        ("small", "POSIX_MAX_BYTE_READ", 299),
        ("small", "POSIX_SIZE_READ_100_1K", 1),
        ("both.tar", "POSIX_MODE", 0o666),
        ("both.tar", "POSIX_ACCESS1_ACCESS", 10_240),
    ] {
        assert_eq!(Records::matching(&log, file).get(counter), value, "{file} {counter}");
    }
}

/// Each of these fixtures is `examples/mpitest` on four ranks, with the per-call trace.
fn opens_whole(fixture: &str) {
    let path = repository().join("tests/fixtures").join(fixture);
    let log = Log::open(&path).unwrap();
    let [run] = &log.runs[..] else { panic!("{} runs", log.runs.len()) };
    assert_eq!(log.damage, []);
    assert_eq!(
        (run.info.ranks, run.processes.len(), &run.info.command[..]),
        (4, 4, &["./mpitest".into()][..])
    );
    assert!(
        run.processes.iter().all(|process| process.host == "node01".into() && !process.heatmaps.is_empty())
    );
    assert!(run.facts_on(topic::VERSION).any(|fact| fact.subject == "HDF5".into()));

    for (files, counter, value) in [
        ("posix-?.dat", "POSIX_BYTES_WRITTEN", 4 << 20),
        ("ranks.txt", "STDIO_BYTES_WRITTEN", 64),
        ("shared.dat", "MPIIO_COLL_WRITES", 16),
        ("example.h5", "H5F_OPENS", 4),
        ("example.h5:/temperature", "H5D_BYTES_WRITTEN", 512),
    ] {
        assert_eq!(Records::matching(&log, files).get(counter), value, "{files} {counter}");
    }
    let arguments = ["parse", "--trace", "--json", "--path", "posix-?.dat", path.to_str().unwrap()];
    let trace = Sandbox::new().cli(arguments).succeeds().json();
    assert_eq!(trace["runs"][0]["events"].as_array().unwrap().len(), 4 * 32);
    assert_eq!(trace["incomplete"], serde_json::json!([]));
}

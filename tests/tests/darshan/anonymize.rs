//! `export --anonymize`: no name survives, and the diagnosis does.

use std::fs;
use std::io::Read;

use flate2::read::DeflateDecoder;
use iotrace_counters::{Activity, Counter, Layer, Rank, Record};
use iotrace_logfmt::{
    Charge, Component, Fact, Frame, Mount, Region, Run, Source, Stack, Stacks, Striping, Visit, topic,
};
use iotrace_tests::{Sandbox, Traced, repository};
use serde_json::{Value, json};

use crate::judges::{darshan_logs_under, pydarshan_folder};
use crate::sample::{FILE, START, full_run, save, writes};

/// The payloads of all sections, as `docs/log-format.md` lays them out.
fn decompressed(log: &[u8]) -> Vec<u8> {
    let (mut rest, mut all) = (&log[12..], Vec::new());
    while let Some((header, body)) = rest.split_at_checked(32) {
        assert!(header.starts_with(b"\xf1SEC"));
        let stored;
        (stored, rest) = body.split_at(u32::from_le_bytes(header[16..20].try_into().unwrap()) as usize);
        match header[6] {
            0 => all.extend(stored),
            _ => _ = DeflateDecoder::new(stored).read_to_end(&mut all).unwrap(),
        }
    }
    all
}

fn holds(bytes: &[u8], word: &[u8]) -> bool {
    bytes.windows(word.len()).any(|window| window == word)
}

/// `secret` is in every place of a log that can hold a name.
fn run_with_secrets() -> Run {
    let mut run = full_run();
    run.info.job_id = "secret-job".into();
    run.info.command = vec!["/secret/python3-secret".into(), "--secret=1".into()];
    run.info.directory = "/secret".into();
    run.info.mounts.push(Mount { point: "/secret".into(), fs_type: "fuse.secret".into() });
    run.processes.iter_mut().for_each(|process| process.host = "secret1.secret.org".into());
    for name in
        ["/secret/a.secret", "/secret/secret.h5", "/secret/secret-journal", "/gmx_secret/lib/python3.secret"]
    {
        let mut record = writes(name, 1, 1);
        record.set(Counter::RENAMED_FROM, Record::id_of(FILE.as_bytes()) as i64);
        run.push_record(&record);
    }
    run.push_record(&Record::of_member(Layer::H5D, Rank::All, b"/secret/secret.h5", b"/secret"));
    let stripes = Component {
        stripe_size: 1,
        pattern: 0,
        flags: 0,
        start: 0,
        end: -1,
        mirror: 0,
        pool: "secret".into(),
        targets: vec![1],
    };
    run.striping.push(Striping {
        id: Record::id_of(FILE.as_bytes()),
        rank: -1,
        name: FILE.into(),
        components: vec![stripes],
    });
    let sources = vec![Source { function: "secret".into(), file: "/secret/secret.c".into(), line: 7 }];
    let frame = Frame { object: "/secret/app".into(), build_id: b"secret".into(), offset: 1, sources };
    let record = Record::id_of(FILE.as_bytes());
    let charge = Charge { activity: Activity::Write, layer: Layer::POSIX, record, rank: 1, nanos: 1 };
    run.processes[1].stacks =
        Stacks { frames: vec![frame], stacks: vec![Stack { frames: vec![0], charges: vec![charge] }] };
    let visits = vec![Visit { thread: 0, start: START, end: START + 1 }];
    run.processes[1].regions.push(Region {
        path: vec!["secret".into()],
        entries: 1,
        visits,
        ..Region::default()
    });
    run.facts.extend([
        Fact::new(topic::VERSION, "MPI", "Open MPI v4.1.4, package: Open MPI secret@secret Distribution"),
        Fact::command(&["gmx_secret".into(), "secret".into()]),
        Fact::new(topic::LIBRARY, "/secret/libstdc++-secret.so", ""),
        Fact::new(topic::HINT, "/secret/secret.h5", "cb_config_list=secret1:1"),
        Fact::new(topic::HINT_IN_EFFECT, "/secret/secret.h5", "cb_nodes=2"),
        Fact::new(topic::LINK, "/secret/link", "/secret/target"),
        Fact::new(topic::UNTRACED, "/secret/tool", "static"),
        Fact::new(topic::INCOMPLETE, "log-removed", "It was written to /secret."),
        Fact::new(topic::DARSHAN_METADATA, "secret", "secret"),
        Fact::new("of-a-later-version", "secret", "secret"),
    ]);
    run
}

#[test]
fn no_name_survives_in_the_bytes_of_a_log_or_in_any_export() {
    let sandbox = Sandbox::new();
    let original =
        decompressed(&fs::read(save(&sandbox, "secret/secret.iotrace", run_with_secrets())).unwrap());
    sandbox.cli(["export", "--anonymize", "secret", "-o", "safe.iotrace"]).succeeds();
    sandbox.cli(["export", "--anonymize", "secret", "-o", "safe.darshan"]).succeeds();
    let mut results = vec![decompressed(&fs::read(sandbox.path("safe.iotrace")).unwrap())];
    for line in [
        "parse --all safe.iotrace",
        "parse --all safe.darshan",
        "export --anonymize --to json secret",
        "export --anonymize --to json secret/secret.iotrace",
        "export --anonymize --to perfetto secret",
        "export --anonymize --to folded secret",
        "export --anonymize --to csv secret",
    ] {
        results.push(sandbox.cli(line.split(' ')).succeeds().stdout.into());
    }
    // A name could be guessed from its hash.
    let id = Record::id_of(FILE.as_bytes());
    assert!(holds(&original, b"secret") && holds(&original, &id.to_le_bytes()));
    for result in &results {
        for word in
            [&b"secret"[..], b"scratch", b"out.dat", b"grid", &id.to_le_bytes(), id.to_string().as_bytes()]
        {
            assert!(holds(result, b"name-") && !holds(result, word), "{}", String::from_utf8_lossy(result));
        }
    }
    let job = &sandbox.cli(["export", "--to", "json", "safe.iotrace"]).succeeds().json()["jobs"][0];
    assert_eq!((&job["uid"], &job["events"][0]["name"]), (&json!(65_534), &job["records"][0]["name"]));
    assert_eq!((&job["sites"][0]["line"], &job["regions"][0]["entries"]), (&json!(7), &json!(1)));
}

#[test]
fn no_name_of_a_real_job_survives() {
    let job = Traced::shell(
        "mkdir zebra && seq 9999 > zebra/okapi.tmp && mv zebra/okapi.tmp zebra/tapir && cat zebra/tapir",
    )
    .run();
    job.cli(["export", "--anonymize", "-o", "safe.iotrace"]).succeeds();
    let bytes = decompressed(&fs::read(job.path("safe.iotrace")).unwrap());
    let host = job.tool("uname", ["-n"]).stdout;
    for word in ["zebra", "okapi", "tapir", "iotrace-test", "/work", "/usr", "9999", "mkdir", host.trim()] {
        assert!(word.len() < 4 || !holds(&bytes, word.as_bytes()), "{word}");
    }
    let summary = |log: &[&str]| job.cli(["summary", "--json"].iter().chain(log)).succeeds().json();
    assert_eq!(summary(&["safe.iotrace"])["layers"], summary(&[])["layers"]);
}

/// All of a diagnosis but its names. Advice may quote them, and is then compared up to there.
fn assert_same_diagnosis(original: &Value, anonymized: &Value, log: &str) {
    let pick = |rows: &Value, keys: &[&str]| {
        Vec::from_iter(
            rows.as_array().unwrap().iter().flat_map(|row| keys.iter().map(|&key| row[key].clone())),
        )
    };
    let figures = |of: &Value| {
        let findings = pick(&of["findings"], &["code", "severity", "seconds", "files", "other_count"]);
        let sites = pick(&of["findings"], &["sites"]);
        let sites = Vec::from_iter(sites.iter().map(|sites| pick(sites, &["line", "share"])));
        (findings, sites, pick(&of["verdict"]["parts"], &["part", "seconds"]))
    };
    assert_eq!(figures(original), figures(anonymized), "{log}");
    for (before, after) in
        pick(&original["findings"], &["advice"]).iter().zip(pick(&anonymized["findings"], &["advice"]))
    {
        let unnamed = after.as_str().unwrap().split("name-").next().unwrap();
        assert!(before.as_str().unwrap().starts_with(unnamed), "{log}: {before} became {after}");
    }
}

#[test]
fn the_corpus_and_darshans_examples_get_the_same_diagnosis() {
    let sandbox = Sandbox::new();
    let corpus =
        fs::read_dir(repository().join("tests/corpus/logs")).unwrap().map(|entry| entry.unwrap().path());
    let mut findings = 0;
    for log in corpus.chain(darshan_logs_under(&pydarshan_folder().join("examples/example_logs"))) {
        let log = log.to_str().unwrap();
        sandbox.cli(["export", "--anonymize", log, "-o", "safe.iotrace"]).succeeds();
        let [original, anonymized] =
            [log, "safe.iotrace"].map(|log| sandbox.cli(["diagnose", "--json", log]).succeeds().json());
        assert_same_diagnosis(&original, &anonymized, log);
        findings += original["findings"].as_array().unwrap().len();
    }
    assert!(findings > 50);
}

#[test]
fn it_replaces_no_original() {
    let sandbox = Sandbox::new();
    let log = save(&sandbox, "logs/job.iotrace", full_run());
    let before = fs::read(&log).unwrap();
    let refused = sandbox.cli(["export", "--anonymize", "logs", "-o", "logs/job.iotrace"]).exits(2);
    assert!(
        refused.stderr.contains("its names would be lost") && fs::read(log).unwrap() == before,
        "{refused}"
    );
    assert!(sandbox.cli(["export", "--anonymize", "logs"]).exits(2).stderr.contains("say with -o"));
}

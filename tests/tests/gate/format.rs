//! The baseline file: as it is written, as people save and type it, and when it is wrong.

use std::fs;

use iotrace_tests::{Traced, repository};

use crate::support::{Project, WRITE_OUT, assert_has, work};

#[test]
fn a_new_baseline_is_short_and_sorted() {
    let project = Project::of(&["write z.dat 1 20000", "fwrite b.txt 10 80", WRITE_OUT, "sync out.dat 2"]);
    insta::assert_snapshot!(project.text());
}

#[test]
fn the_rules_that_a_new_baseline_suggests_are_valid() {
    let text = Project::of(&[WRITE_OUT]).text();
    let comments = text.lines().filter_map(|line| line.strip_prefix("# "));
    let rules = Vec::from_iter(comments.filter(|line| line.starts_with("[[") || line.contains(" = ")));
    let outcome = Project::with_text(rules.join("\n")).check(&work(&[WRITE_OUT]).run(), &[]);
    assert!(outcome.stderr.is_empty() && outcome.stdout.contains("Missing evidence"), "{rules:?}\n{outcome}");
}

/// The fixture has every key of its format, and is never rewritten.
#[test]
fn format_1_opens_and_means_what_it_meant() {
    let project = Project::with_text(fs::read(repository().join("tests/fixtures/baseline-1.toml")).unwrap());
    let steps =
        ["write out_1.dat 50 131072", "write out_2.dat 50 131072", "fwrite run.log 9 9", "fwrite a.txt 15 9"];
    project.verdict_on(&steps, 0);
    let worse = project.verdict_on(&[&steps[..], &["write out_2.dat 26 1"]].concat(), 1);
    assert_eq!(
        worse.regressions(),
        [
            "out_*.dat POSIX small_write_share 0 0.206",
            "out_*.dat POSIX opens 2 3",
            "out_*.dat POSIX writes 100 126"
        ]
    );
}

/// The fixture has every key that its format added, and is never rewritten.
#[test]
fn format_2_opens_and_means_what_it_meant() {
    let project = Project::with_text(fs::read(repository().join("tests/fixtures/baseline-2.toml")).unwrap());
    let steps = ["write-sync journal 20 100", "fwrite-unbuffered log 100 10", "fwrite table 1000 10"];
    project.verdict_on(&steps, 0);
    let worse = project.verdict_on(&[steps[0], steps[1], "fwrite-unbuffered table 1000 10"], 1);
    assert_eq!(worse.regressions(), ["table STDIO unbuffered_write_share 0.003 1"]);
}

#[test]
fn a_baseline_of_format_1_is_not_held_to_what_its_writer_could_not_count() {
    let script =
        |more: &str| Traced::shell(format!("dd if=/dev/zero of=draft count=9; mv draft out; {more}")).run();
    let project = Project::with_text(
        "format = 1\n[job]\nranks = 1\n[file.draft.posix]\nopens = 2\nwrites = 9\nbytes_written = 4608\n\
         small_write_share = '100%'\nmetadata_calls = 5",
    );
    let folder = tempfile::tempdir_in("/var/tmp").unwrap();
    let newly_seen = format!(
        "seq 99999 > {}/numbers; env -i /bin/dd if=/dev/zero of=other count=99",
        folder.path().display()
    );
    project.verdict(&script(&newly_seen), 0);
    project.verdict(&script("dd if=/dev/zero of=other count=99"), 1);
}

#[test]
fn it_reads_as_meant_however_it_was_saved() {
    let text = Project::of(&["write out.dat 4 1048576"]).text();
    let (same, worse) = (work(&["write out.dat 4 1048576"]).run(), work(&["write out.dat 5 1048576"]).run());
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let shouted = text.to_uppercase().replace("OUT.DAT", "out.dat").replace("BYTES_", "Bytes-");
    let sizes =
        ["4MiB", "4M # typed", "'4 MB'", "\"4mib\"", "4,194,304"].map(|size| text.replace("\"4 MiB\"", size));
    let texts =
        [format!("\u{feff}{text}"), text.replace('\n', "\r\n"), shouted, text.replace("= ", "=\u{a0}")]
            .into_iter()
            .chain(sizes);
    for variant in texts.map(String::into_bytes).chain([utf16]) {
        assert_ne!(variant, text.as_bytes());
        let project = Project::with_text(variant);
        project.verdict(&same, 0);
        assert_eq!(project.verdict(&worse, 1).0["regressions"][0]["metric"], "bytes_written");
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let job = work(&[WRITE_OUT]).run();
    for (text, message) in [
        (
            "\n[file.a.posix]\nwrties = 1",
            "line 3: unknown key `wrties`; the nearest valid one here is `writes`",
        ),
        ("[[budgets]]\nopens = 1", "line 1: unknown key `budgets`; the nearest valid one here is `budget`"),
        ("[file.a.psoix]", "line 1: unknown layer `psoix`; the nearest valid one here is `posix`"),
        (
            "[[budget]]\nopens = 1\nlayer = 'hdf'",
            "line 3: unknown layer `hdf`; the nearest valid one here is `hdf5`",
        ),
        (
            "[[budget]]\nbytes_read = '4 MX'",
            "line 2: `bytes_read` must be a size, such as 4096 or \"4 MiB\", not \"4 MX\"",
        ),
        ("[[budget]]\nopens = -1", "line 2: `opens` must be a whole number"),
        ("[[budget]]\nopens = 1\nOpens = 2", "line 3: `Opens` is set already, on line 2"),
        ("\n\n[[budget]]\npath = 'a'", "line 3: this budget limits nothing"),
        ("[[ignore]]\npath = 'a['", "line 2: error parsing glob"),
        ("tolerance = 0.2", "line 1: `tolerance` must be a percentage"),
        ("[file.a.posix]\nwrites = [9, 1]", "line 2: `writes` must be [lowest, highest]"),
        ("future = 1\nformat = 3", "line 2: the baseline has format 3, and this iotrace reads up to 2"),
        ("format = 1\n<<<<<<< HEAD\n", "line 2: this is not TOML"),
    ] {
        let outcome = Project::with_text(text).check(&job, &[]).exits(2);
        assert_has(&outcome.stderr, &format!("io.toml: {message}"));
        assert_eq!((outcome.stderr.lines().count(), &outcome.stdout[..]), (1, ""));
    }
}

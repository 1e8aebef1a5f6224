//! `baseline --update` records new values and loses nothing that a person wrote.

use iotrace_tests::Outcome;

use crate::support::{BASELINE, Project, WRITE_OUT, assert_has, logs, work};

fn record(project: &Project, steps: &[&str], options: &[&str]) -> Outcome {
    project.cli([&["baseline", &logs(&work(steps).run()), "-o", BASELINE], options].concat())
}

const EDITED: &str = r#"# Ours.
format = 1
ignore = ["*.log"]  # chatty

[job]
ranks = 1

# The mesh.
[file."b.dat".posix]
tolerance = "50%"
opens = 1
Writes = 10  # one per block
bytes_written = "any"
small_write_share = "100%"
metadata_calls = [2, 9]

# Soon obsolete.
[file."old.dat".posix]
opens = 1  # just once
writes = 1

[[budget]]  # agreed with the site
opens = 100
"#;

#[test]
fn edits_and_comments_stay() {
    let project = Project::with_text(EDITED);
    let steps = ["write b.dat 30 10", "write a.dat 1 131072", "write c.dat 1 131072", "fwrite x.log 5 5"];
    record(&project, &steps, &["--update"]).succeeds();
    insta::assert_snapshot!(project.text());
    project.verdict_on(&steps, 0);

    let windows = Project::with_text(EDITED.replace('\n', "\r\n"));
    record(&windows, &steps, &["--update"]).succeeds();
    assert_eq!(windows.text(), project.text().replace('\n', "\r\n"));
}

#[test]
fn the_same_run_changes_nothing() {
    let project = Project::of(&[WRITE_OUT]).adding("# Ours.\n[[budget]]\nopens = 5");
    let before = project.text();
    record(&project, &[WRITE_OUT], &["--update"]).succeeds();
    assert_eq!(project.text(), before);
}

#[test]
fn only_force_replaces_an_edited_file() {
    let project = Project::of(&[WRITE_OUT]);
    record(&project, &["write b.dat 5 5"], &[]).succeeds();
    for text in [project.text() + "# Mine.\n", "not a baseline".to_owned()] {
        let edited = Project::with_text(&text);
        assert_has(&record(&edited, &[WRITE_OUT], &[]).exits(2).stderr, "--update");
        assert_eq!(edited.text(), text);
        record(&edited, &[WRITE_OUT], &["--force"]).succeeds();
        edited.verdict_on(&[WRITE_OUT], 0);
    }
}

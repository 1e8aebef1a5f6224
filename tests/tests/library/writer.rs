//! An ordinary program to run in hostile surroundings, and what must hold for it there.

use iotrace_tests::{Job, Program, Traced, library_path};

/// Enough files that the state has to grow.
const FILES: i64 = 600;
const BYTES: i64 = (FILES + 1) * 10;

pub(crate) fn writer() -> Traced {
    Traced::program("library/writer.c").arg(FILES.to_string())
}

/// The writer, traced, after an untraced shell has run `setup`.
pub(crate) fn writer_after(setup: &str) -> Traced {
    with_writer(Traced::command("sh"), &format!("{setup}; {START}"))
}

/// Runs `setup`, the traced writer and `afterwards` among mounts that nobody else sees.
pub(crate) fn writer_among_own_mounts(setup: &str, afterwards: &str) -> Traced {
    let shell = Traced::command("unshare").args(["--mount", "sh"]);
    with_writer(shell, &format!("{setup}; ({START}); {afterwards}"))
}

const START: &str = r#"LD_PRELOAD="$LIBRARY" exec "$WRITER" $FILES"#;

fn with_writer(shell: Traced, script: &str) -> Traced {
    let writer = Program::new("library/writer.c").build();
    shell
        .bare()
        .args(["-ec", script])
        .env("LIBRARY", library_path())
        .env("WRITER", writer)
        .env("FILES", FILES.to_string())
}

/// The lines on the job's standard error, all of which must be ours.
#[track_caller]
pub(crate) fn warnings(job: &Job) -> Vec<&str> {
    let lines: Vec<_> = job.outcome.stderr.lines().collect();
    assert!(lines.iter().all(|line| line.starts_with("iotrace: ")), "{}", job.outcome);
    lines
}

/// The writer did all its work, and each of its two processes got one warning at most.
#[track_caller]
pub(crate) fn assert_unharmed(job: &Job) {
    assert!(job.outcome.status.success() && job.outcome.stdout == "done\n", "{}", job.outcome);
    assert!(warnings(job).len() <= 2, "{}", job.outcome);
}

#[track_caller]
pub(crate) fn assert_fully_traced(job: &Job) {
    assert_unharmed(job);
    assert_eq!(job.file("*").get("POSIX_BYTES_WRITTEN"), BYTES, "{}", job.outcome);
}

/// The writer is unharmed, and a warning holds `words`.
#[track_caller]
pub(crate) fn assert_warned(job: &Job, words: &str) {
    assert_unharmed(job);
    assert!(
        warnings(job).iter().any(|line| line.contains(words)),
        "no warning of {words:?}\n{}",
        job.outcome
    );
}

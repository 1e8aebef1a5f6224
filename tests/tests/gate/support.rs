//! A project that keeps a baseline, and runs of a small program to hold against it.

use std::ops::Deref;

use iotrace_tests::{Job, Outcome, Sandbox, Traced};
use serde_json::Value;

pub(crate) const BASELINE: &str = "io.toml";
/// A step of `work.c`: 100 writes of 128 KiB.
pub(crate) const WRITE_OUT: &str = "write out.dat 100 131072";

/// A run of `work.c`, in a new folder.
pub(crate) fn work(steps: &[&str]) -> Traced {
    Traced::program("gate/work.c").args(steps)
}

/// The folder of a job's logs, as an argument.
pub(crate) fn logs(job: &Job) -> String {
    job.log_dir().display().to_string()
}

pub(crate) struct Project(Sandbox);

impl Project {
    /// With a baseline of one run.
    pub(crate) fn of(steps: &[&str]) -> Self {
        Self::learning(&[work(steps).run()])
    }

    pub(crate) fn learning(jobs: &[Job]) -> Self {
        let project = Self(Sandbox::new());
        let args = ["baseline", "-o", BASELINE].map(str::to_owned);
        project.cli(args.into_iter().chain(jobs.iter().map(logs))).succeeds();
        project
    }

    pub(crate) fn with_text(text: impl AsRef<[u8]>) -> Self {
        let project = Self(Sandbox::new());
        project.write(BASELINE, text);
        project
    }

    /// Another project, with `rules` at the end of its baseline.
    pub(crate) fn adding(&self, rules: &str) -> Self {
        Self::with_text(format!("{}\n{rules}\n", self.text()))
    }

    pub(crate) fn text(&self) -> String {
        self.read(BASELINE)
    }

    pub(crate) fn check(&self, job: &Job, options: &[&str]) -> Outcome {
        self.cli([&["check", &logs(job), "--baseline", BASELINE], options].concat())
    }

    /// The result as JSON, if the exit status is `status`.
    #[track_caller]
    pub(crate) fn verdict(&self, job: &Job, status: i32) -> Verdict {
        Verdict(self.check(job, &["--json"]).exits(status).json())
    }

    #[track_caller]
    pub(crate) fn verdict_on(&self, steps: &[&str], status: i32) -> Verdict {
        self.verdict(&work(steps).run(), status)
    }
}

impl Deref for Project {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

pub(crate) struct Verdict(pub(crate) Value);

impl Verdict {
    /// Each as `name layer metric before after`, in order.
    pub(crate) fn regressions(&self) -> Vec<String> {
        self.lines("regressions", &["name", "layer", "metric", "before", "after"])
    }

    pub(crate) fn improvements(&self) -> Vec<String> {
        self.lines("improvements", &["name", "layer", "metric", "before", "after"])
    }

    /// Each as `code name layer`.
    pub(crate) fn doubts(&self) -> Vec<String> {
        self.lines("doubts", &["code", "name", "layer"])
    }

    #[track_caller]
    pub(crate) fn assert_regressed(&self, line: &str) {
        assert!(
            self.regressions().iter().any(|found| found == line),
            "no {line:?} in {:#?}",
            self.regressions()
        );
    }

    fn lines(&self, list: &str, fields: &[&str]) -> Vec<String> {
        let line = |item: &Value| {
            let values = fields.iter().map(|field| &item[field]).filter(|value| !value.is_null());
            values
                .map(|value| value.as_str().map_or(value.to_string(), str::to_owned))
                .collect::<Vec<_>>()
                .join(" ")
        };
        self.0[list].as_array().expect("it is a list").iter().map(line).collect()
    }
}

#[track_caller]
pub(crate) fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in\n{text}");
}

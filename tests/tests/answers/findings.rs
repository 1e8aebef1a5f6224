//! Runs the programs in `programs/answers`, and checks what `diagnose` says of them.

use iotrace_tests::{Job, Sandbox, Stack, Traced};
use serde_json::Value;

/// On a loaded machine any call may really stall, which only the tests of stalls should see.
const IGNORE_STALLS: &str = "stall-time=1h,straggler-delay=1h,late-time=1h";
/// These programs are short, and most of their time is their start. The corpus has those that are judged by time.
const BY_COUNTS: &str = "notable-time=1h,negligible-share=0%";

pub(crate) fn serial(pattern: &str, number: i64) -> Traced {
    Traced::program("answers/serial.c").args([pattern, &number.to_string()])
}

pub(crate) fn parallel(stack: &Stack, ranks: u32, pattern: &str, number: i64) -> Traced {
    Traced::program("answers/parallel.c").mpi(stack, ranks).args([pattern, &number.to_string()])
}

pub(crate) fn datasets(stack: &Stack, ranks: u32, pattern: &str, number: i64) -> Traced {
    Traced::program("answers/datasets.c").mpi(stack, ranks).hdf5().args([pattern, &number.to_string()])
}

/// A job with no record would have no finding, and pass for healthy.
#[track_caller]
fn run_with_io(program: Traced) -> Job {
    let job = program.run();
    assert!(job.logs().runs.iter().any(|run| run.records().next().is_some()), "the log has no record");
    job
}

#[derive(Debug)]
pub(crate) struct Findings(Vec<Value>);

impl Findings {
    #[track_caller]
    pub(crate) fn of(program: Traced) -> Self {
        Self::in_sandbox(&run_with_io(program), &[])
    }

    /// For the rules that fire on times.
    #[track_caller]
    pub(crate) fn with_stalls(program: Traced) -> Self {
        Self::from_cli(&run_with_io(program), &[])
    }

    #[track_caller]
    pub(crate) fn in_sandbox(sandbox: &Sandbox, options: &[&str]) -> Self {
        Self::from_cli(sandbox, &[&["--threshold", IGNORE_STALLS], options].concat())
    }

    #[track_caller]
    fn from_cli(sandbox: &Sandbox, options: &[&str]) -> Self {
        let json = sandbox
            .cli([&["diagnose", "--json", "--threshold", BY_COUNTS], options].concat())
            .succeeds()
            .json();
        Self(json["findings"].as_array().expect("there is a list of findings").clone())
    }

    /// The first finding has this code and file, and says all of `phrases`.
    #[track_caller]
    pub(crate) fn starts_with(&self, code: &str, file: &str, phrases: &[&str]) -> &Value {
        let first = self.0.first().unwrap_or_else(|| panic!("no finding, but expected {code}"));
        assert_eq!(first["code"], code, "{self:#?}");
        assert!(first["file"].as_str().unwrap_or_default().ends_with(file), "{first:#}");
        let text = ["headline", "evidence", "advice"].map(|key| first[key].to_string()).concat();
        phrases.iter().for_each(|phrase| assert!(text.contains(phrase), "no {phrase:?} in {first:#}"));
        first
    }

    pub(crate) fn codes(&self) -> Vec<&str> {
        self.0.iter().filter_map(|finding| finding["code"].as_str()).collect()
    }

    /// The codes that other findings absorbed.
    pub(crate) fn explained(&self) -> Vec<&str> {
        let symptoms = self.0.iter().filter_map(|finding| finding["explains"].as_array()).flatten();
        symptoms.filter_map(|symptom| symptom["code"].as_str()).collect()
    }

    /// The rule did not fire, not even to be absorbed.
    #[track_caller]
    pub(crate) fn lack(&self, code: &str) -> &Self {
        assert!(!self.codes().contains(&code) && !self.explained().contains(&code), "{code} in {self:#?}");
        self
    }

    #[track_caller]
    pub(crate) fn are_all_low(&self) {
        assert!(self.0.iter().all(|finding| finding["severity"] == "low"), "{self:#?}");
    }
}

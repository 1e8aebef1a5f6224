//! Runs a program as its header says, and holds the log against the header.
//!
//! | Header line | Meaning |
//! |---|---|
//! | `// flags: FLAGS` | for the compiler |
//! | `// ranks: N` | an MPI program, which runs on every stack under test |
//! | `// needs: hdf5` | link the stack's HDF5 |
//! | `// exit: nonzero` | the job dies, and its state is recovered |
//! | `// warns: WORDS` | the log can't be written; one warning says so, and the state is recovered |
//! | `// expect: GLOB COUNTER VALUE` | over all ranks, logs and files whose last name matches |
//! | `// stack: GLOB FUNCTION...` | a stack that was sampled in calls on those files has these functions in a row |
//!
//! A program without MPI also runs bare, and must end and print just as it does there.

use std::fs;
use std::path::PathBuf;

use iotrace_tests::{Job, Stack, Traced, repository};

pub(super) fn folder() -> PathBuf {
    repository().join("tests/cases")
}

#[derive(Default)]
pub(super) struct Case {
    source: PathBuf,
    flags: Vec<String>,
    ranks: Option<u32>,
    needs_hdf5: bool,
    dies: bool,
    warning: Option<String>,
    expectations: Vec<Expectation>,
    /// Files, and functions between semicolons.
    stacks: Vec<(String, String)>,
}

struct Expectation {
    files: String,
    counter: String,
    value: i64,
}

impl Case {
    pub(super) fn named(name: &str) -> Self {
        let stem = folder().join(name.replace('_', "-"));
        let source = ["c", "cpp"].map(|end| stem.with_extension(end)).into_iter().find(|path| path.exists());
        let mut case = Self { source: source.expect("the case has a source"), ..Self::default() };
        let text = fs::read_to_string(&case.source).unwrap();
        let header = text.lines().map_while(|line| line.strip_prefix("//"));
        for line in header.skip_while(|description| !description.is_empty()).skip(1) {
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["flags:", ref flags @ ..] => case.flags.extend(flags.iter().map(ToString::to_string)),
                ["ranks:", ranks] => case.ranks = Some(ranks.parse().unwrap()),
                ["needs:", "hdf5"] => case.needs_hdf5 = true,
                ["exit:", "nonzero"] => case.dies = true,
                ["warns:", ref words @ ..] => case.warning = Some(words.join(" ")),
                ["expect:", files, counter, value] => case.expectations.push(Expectation {
                    files: files.into(),
                    counter: counter.into(),
                    value: value.parse().unwrap(),
                }),
                ["stack:", files, ref functions @ ..] => {
                    case.stacks.push((files.into(), functions.join(";")))
                }
                _ => panic!("unknown header line:{line}"),
            }
        }
        assert!(!case.expectations.is_empty(), "the case expects nothing");
        case
    }

    pub(super) fn check(&self) {
        let traced = Traced::program(&self.source).flags(&self.flags);
        let Some(ranks) = self.ranks else {
            let (bare, mut job) = (traced.clone().bare().run_to_any_end(), traced.run_to_any_end());
            if let Some(words) = &self.warning {
                let warning = std::mem::take(&mut job.outcome.stderr);
                assert!(warning.lines().count() == 1 && warning.contains(words), "stderr: {warning}");
            }
            job.outcome.assert_same_as(&bare.outcome);
            return self.check_job(job);
        };
        let traced = if self.needs_hdf5 { traced.hdf5() } else { traced };
        for stack in Stack::all_where(|stack| !self.needs_hdf5 || stack.has_hdf5()) {
            eprintln!("on {stack}");
            self.check_job(traced.clone().mpi(&stack, ranks).run_to_any_end());
        }
    }

    fn check_job(&self, job: Job) {
        assert_eq!(job.outcome.status.success(), !self.dies, "{}", job.outcome);
        let job = if self.dies || self.warning.is_some() { job.recovered() } else { job };
        let mut wrong = Vec::new();
        for Expectation { files, counter, value } in &self.expectations {
            let found = job.file(files).get(counter.as_str());
            if found != *value {
                wrong.push(format!("{files} {counter} is {found}, not {value}"));
            }
        }
        for (files, functions) in &self.stacks {
            let folded = job.cli(["export", "--to", "folded", "--path", files]).succeeds().stdout;
            let names =
                Vec::from_iter(folded.split(';').map(|frame| frame.split([' ', '.']).next().unwrap()));
            if !names.join(";").contains(functions) {
                wrong.push(format!("no stack on {files} has {functions}:\n{folded}"));
            }
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
        // A launcher may still be ending the ranks of a job that died.
        if !(self.dies && self.ranks.is_some()) {
            assert_eq!(job.state_paths(), [] as [PathBuf; 0], "state was left behind");
        }
    }
}

//! A check as JUnit XML: a test case for each group of files, budget and doubt.

use std::collections::BTreeMap;
use std::io::{self, Write};

use iotrace_analysis::gate::{Basis, Check};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{cells, doubt_sentence, pattern_name};

/// `name` tells this check from others in one CI run.
pub fn junit(check: &Check, name: &str, out: &mut dyn Write) -> io::Result<()> {
    let mut failures = BTreeMap::<String, Vec<String>>::new();
    for change in &check.regressions {
        let [file, layer, what, before, now, how] = cells(change);
        let case = match change.basis {
            Basis::Budget { line } => budget_name(line),
            Basis::Baseline | Basis::New => format!("{file} ({layer})"),
        };
        failures.entry(case).or_default().push(format!("{what} of {file}: {before} → {now}, {how}"));
    }
    let failed = failures
        .into_iter()
        .map(|(case, lines)| (case, problem(NonSuccessKind::Failure, "regression", &lines)));
    let doubted = check.doubts.iter().map(|doubt| {
        let sentence = doubt_sentence(doubt);
        (sentence.clone(), problem(NonSuccessKind::Error, doubt.code, &[sentence]))
    });
    let patterns = check.passed.iter().chain(&check.small_new_files).map(pattern_name);
    let passed = patterns.chain(check.budgets_met.iter().copied().map(budget_name));

    let mut suite = TestSuite::new(name);
    for (case, status) in failed.chain(doubted).chain(passed.map(|case| (case, TestCaseStatus::success()))) {
        let mut case = TestCase::new(case, status);
        case.set_classname(name);
        suite.add_test_case(case);
    }
    // Not straight into `out`, since the error would no longer tell a closed pipe from trouble.
    let xml = Report::new("iotrace check").add_test_suite(suite).to_string().map_err(io::Error::other)?;
    out.write_all(xml.as_bytes())
}

fn budget_name(line: usize) -> String {
    format!("the budget on line {line}")
}

fn problem(kind: NonSuccessKind, code: &str, lines: &[String]) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_type(code).set_message(&lines[0]).set_description(lines.join("\n"));
    status
}

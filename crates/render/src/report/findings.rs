//! Findings as cards.

use askama::Template;
use iotrace_analysis::diagnosis::{Diagnosis, Finding, Severity};

use crate::findings::{all_clear, details, subject};
use crate::html::Html;

#[derive(Template)]
#[template(path = "finding.html")]
struct Card<'a> {
    finding: &'a Finding,
    /// In a comparison: what became of it.
    fate: &'a str,
    is_open: bool,
}

impl Card<'_> {
    fn subject(&self) -> String {
        subject(self.finding, usize::MAX).unwrap_or_default()
    }
}

pub(super) fn cards(diagnosis: &Diagnosis) -> Vec<Html> {
    if diagnosis.findings.is_empty() {
        return vec![Html::paragraph(all_clear(diagnosis))];
    }
    let card = |(index, finding): (usize, &Finding)| {
        let is_open = index == 0 || finding.severity > Severity::Low;
        Html::of(&Card { finding, fate: "", is_open })
    };
    diagnosis.findings.iter().enumerate().map(card).collect()
}

/// The new run's findings, and then those that only the old one has.
pub(super) fn compared(old: &Diagnosis, new: &Diagnosis) -> Vec<Html> {
    let is_in = |diagnosis: &Diagnosis, finding: &Finding| {
        diagnosis.findings.iter().any(|other| other.code == finding.code)
    };
    let current = new.findings.iter().map(|finding| match is_in(old, finding) {
        true => Card { finding, fate: "In both runs", is_open: false },
        false => Card { finding, fate: "Only in the new run", is_open: true },
    });
    let gone = old.findings.iter().filter(|finding| !is_in(new, finding));
    let gone = gone.map(|finding| Card { finding, fate: "Only in the old run", is_open: false });
    let verdict = new.findings.is_empty().then(|| Html::paragraph("The new run has no findings."));
    verdict.into_iter().chain(current.chain(gone).map(|card| Html::of(&card))).collect()
}

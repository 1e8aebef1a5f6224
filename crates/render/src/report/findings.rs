//! Findings as cards.

use askama::Template;
use iotrace_analysis::diagnosis::{Diagnosis, Finding, Severity};
use iotrace_analysis::diff::Movement;
use iotrace_analysis::profile::Metric;
use iotrace_analysis::report::{Change, ComparedFinding, Comparison, Fate};

use crate::findings::{ALSO_IN, CALLED_AT, FIX, all_clear, details, site, subject};
use crate::html::Html;
use crate::metric::movement;
use crate::units::duration;

/// The words with which the commands in advice begin.
const COMMANDS: [&str; 6] = ["export", "h5repack", "lfs", "nccopy", "stdbuf", "PRAGMA"];

#[derive(Template)]
#[template(path = "finding.html")]
struct Card<'a> {
    finding: &'a Finding,
    /// Its severity, or that it is fixed. It is also the card's class in the style sheet.
    badge: String,
    /// In a comparison: what became of it, and the class that says whether that is good.
    fate: String,
    tone: &'a str,
    details: Vec<(&'a str, Html)>,
    is_open: bool,
}

impl<'a> Card<'a> {
    fn of(finding: &'a Finding, is_open: bool) -> Self {
        let markup = |(label, text): (&'a str, String)| match label {
            CALLED_AT => (label, Html::names(finding.sites.iter().map(site))),
            ALSO_IN => (label, Html::text(&text)),
            FIX => (label, Html::prose(&mark_code(&text))),
            _ => (label, Html::prose(&text)),
        };
        let details = details(finding).into_iter().map(markup).collect();
        Self { finding, badge: finding.severity.to_string(), fate: String::new(), tone: "", details, is_open }
    }

    fn subject(&self) -> String {
        subject(self.finding, usize::MAX).unwrap_or_default()
    }

    /// Whether the headline starts with code or a name, whose first letter must stay as it is.
    fn starts_with_name(&self) -> bool {
        !self.finding.headline.split(' ').next().unwrap_or_default().chars().all(char::is_alphabetic)
    }
}

/// Advice gives what to type after a colon. If that is a command, a call or a setting, it gets backticks.
fn mark_code(advice: &str) -> String {
    let marked = |sentence: &str| {
        let (before, after) = sentence.split_once(": ").filter(|_| !sentence.contains('`'))?;
        let code = after.split(", or ").next()?.trim_end().trim_end_matches('.');
        let first = code.split(' ').next()?;
        (COMMANDS.contains(&first) || first.contains(['(', '=']))
            .then(|| format!("{before}: `{code}`{}", &after[code.len()..]))
    };
    advice
        .split_inclusive(". ")
        .map(|sentence| marked(sentence).unwrap_or_else(|| sentence.to_owned()))
        .collect()
}

pub(super) fn cards(diagnosis: &Diagnosis) -> Vec<Html> {
    if diagnosis.findings.is_empty() {
        return vec![Html::paragraph(all_clear(diagnosis))];
    }
    let card =
        |(index, finding)| Html::of(&Card::of(finding, index == 0 || finding.severity > Severity::Low));
    diagnosis.findings.iter().enumerate().map(card).collect()
}

pub(super) fn compared(comparison: &Comparison) -> Vec<Html> {
    let verdict =
        comparison.new.diagnosis.findings.is_empty().then(|| Html::paragraph("The new run has no findings."));
    verdict.into_iter().chain(comparison.findings().iter().map(compared_card)).collect()
}

fn compared_card(compared: &ComparedFinding) -> Html {
    let (fate, tone) = match compared.fate {
        Fate::New => ("Only in the new run".to_owned(), "bad"),
        Fate::Stayed(change) => stayed(change),
        Fate::Absorbed(code) => (format!("In the new run, {code} explains it"), ""),
        Fate::Fixed => ("Only in the old run".to_owned(), "good"),
    };
    let mut card = Card { fate, tone, ..Card::of(compared.finding, tone == "bad") };
    if compared.fate == Fate::Fixed {
        card.badge = "fixed".to_owned();
    }
    if !compared.spread_to.is_empty() {
        card.details.insert(0, ("New in", Html::text(&compared.spread_to.join(", "))));
        card.is_open = true;
    }
    Html::of(&card)
}

fn stayed(change @ Change { old, new }: Change) -> (String, &'static str) {
    let (verb, tone) = match change.movement() {
        Movement::Same => return ("In both runs".to_owned(), ""),
        Movement::Better => ("it shrank", "good"),
        Movement::Worse => ("it grew", "bad"),
        Movement::Changed | Movement::Unjudged => ("about the same", ""),
    };
    let how = movement(Metric::IoTime, old / 1e9, new / 1e9);
    (format!("In both runs, {verb}: {} → {} ({how})", duration(old as i64), duration(new as i64)), tone)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_advice_says_to_type_is_code_and_its_words_are_not() {
        for advice in [
            "Stripe it: `lfs setstripe -c 32 '/w/a b'`",
            "Write it plain: `zlib=False`. Or use the lowest level: `complevel=1`.",
            "Buffer it: `open(..., buffering=2**20)`.",
            "Buffer it: `export SIZE=1048576`, or use another runtime.",
            "Make the types equal: convert the buffer yourself.",
        ] {
            assert_eq!(mark_code(&advice.replace('`', "")), advice);
        }
    }
}

//! Findings on a terminal: in full for `diagnose`, and a line each at the end of a summary.

use std::io::{self, Write};

use iotrace_analysis::diagnosis::{Diagnosis, Finding, Severity};
use iotrace_analysis::sites::Site;
use textwrap::{Options, WordSplitter};

use crate::style::{BAD, FAINT, GOOD, HEADING, WARNING, paint};
use crate::units::{count, counted, duration, percent, series, shorten};
use crate::verdict;

pub(crate) const POINTER_TO_DIAGNOSE: &str = "(`iotrace diagnose` has evidence and fixes)";
/// The labels of the details that the report marks up in their own ways.
pub(crate) const CALLED_AT: &str = "Called at";
pub(crate) const ALSO_IN: &str = "Also in";
pub(crate) const FIX: &str = "Fix";
const BRIEF_FINDINGS: usize = 3;
const BRIEF_NAME_WIDTH: usize = 36;
const LABEL_WIDTH: usize = 12;
const TEXT_WIDTH: usize = 84;

pub fn text(diagnosis: &Diagnosis, out: &mut dyn Write) -> io::Result<()> {
    if diagnosis.has_io {
        writeln!(
            out,
            "{}\n{}",
            paint(HEADING, &diagnosis.verdict.headline),
            verdict::table(&diagnosis.verdict)
        )?;
    }
    if diagnosis.findings.is_empty() {
        return writeln!(out, "{}", paint(GOOD, all_clear(diagnosis)));
    }
    // Names and flags stay in one piece, so that they can be copied.
    let wrapping = Options::new(TEXT_WIDTH).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    for (index, finding) in diagnosis.findings.iter().enumerate() {
        writeln!(out, "{}{}", if index > 0 { "\n" } else { "" }, first_line(finding, usize::MAX))?;
        for (label, words) in details(finding) {
            for (index, line) in textwrap::wrap(&words, &wrapping).iter().enumerate() {
                let label = format!("  {}", if index == 0 { label } else { "" });
                writeln!(out, "{}{line}", paint(FAINT, format!("{label:LABEL_WIDTH$}")))?;
            }
        }
    }
    Ok(())
}

/// The top findings. It starts with an empty line, since it follows a summary.
pub fn brief(diagnosis: &Diagnosis, out: &mut dyn Write) -> io::Result<()> {
    let findings = &diagnosis.findings;
    if findings.is_empty() {
        return if diagnosis.has_io { writeln!(out, "\n{}", paint(GOOD, "No findings.")) } else { Ok(()) };
    }
    let number = match findings.len() {
        all @ ..=BRIEF_FINDINGS => counted(all as i64, "finding"),
        all => format!("Top {BRIEF_FINDINGS} of {all} findings"),
    };
    writeln!(out, "\n{} {}", paint(HEADING, number), paint(FAINT, POINTER_TO_DIAGNOSE))?;
    findings.iter().take(BRIEF_FINDINGS).try_for_each(|finding| {
        let stake = format!(" (about {}, {})", duration(finding.nanos), percent(finding.share));
        let stake = if finding.nanos > 0 { paint(FAINT, stake) } else { String::new() };
        writeln!(out, "{}{stake}", first_line(finding, BRIEF_NAME_WIDTH))?;
        let first_site = finding.sites.first().map(|site| shorten(&site.location.to_string(), TEXT_WIDTH));
        first_site.into_iter().try_for_each(|site| writeln!(out, "  {} {site}", paint(FAINT, "called at")))
    })
}

/// What to say in place of findings.
pub(crate) fn all_clear(diagnosis: &Diagnosis) -> &'static str {
    if diagnosis.has_io {
        "No findings."
    } else {
        "No findings: there is no I/O in the log, or none that matches the filters."
    }
}

/// `out_*.dat (64 names)`.
pub(crate) fn subject(finding: &Finding, width: usize) -> Option<String> {
    Some(series(finding.name.as_ref()?, finding.files, width))
}

/// `solver.f90:88 in save (70%)`.
pub(crate) fn site(site: &Site) -> String {
    format!("{} ({})", site.location, percent(site.share))
}

/// What follows the headline, as label and text.
pub(crate) fn details(finding: &Finding) -> Vec<(&'static str, String)> {
    let stake =
        format!("An estimated {}, {} of the run time.", duration(finding.nanos), percent(finding.share));
    let explained: Vec<_> =
        finding.explains.iter().map(|symptom| format!("{} ({})", symptom.code, symptom.headline)).collect();
    let unlisted = finding.other_count - finding.others.len();
    let more = (unlisted > 0).then(|| format!("and {} more", count(unlisted as i64)));
    let details = [
        ("At stake", if finding.nanos > 0 { stake } else { String::new() }),
        ("Evidence", finding.evidence.clone()),
        (CALLED_AT, Vec::from_iter(finding.sites.iter().map(site)).join("; ")),
        ("Explains", explained.join("; ")),
        (ALSO_IN, finding.others.iter().cloned().chain(more).collect::<Vec<_>>().join(", ")),
        (FIX, finding.advice.clone()),
    ];
    details.into_iter().filter(|(_, text)| !text.is_empty()).collect()
}

fn first_line(finding: &Finding, name_width: usize) -> String {
    line(finding.severity, finding.code, subject(finding, name_width), &finding.headline)
}

/// `[high] small-writes in out.dat: …`.
pub(crate) fn line(severity: Severity, code: &str, subject: Option<String>, headline: &str) -> String {
    let style = match severity {
        Severity::High => BAD,
        Severity::Medium => WARNING,
        Severity::Low => FAINT,
    };
    let in_file = subject.map(|name| format!(" in {name}")).unwrap_or_default();
    format!("{} {}{in_file}: {headline}", paint(style, format!("[{severity}]")), paint(HEADING, code))
}

//! One row for each finding.

use std::borrow::Cow;
use std::io;

use iotrace_analysis::diagnosis::Finding;
use iotrace_analysis::seconds;

use super::{EachRow, Source};

struct FindingRow<'a, 'job> {
    source: &'a Source<'job>,
    position: i64,
    finding: &'a Finding,
}

columns! { FindingRow<'a, '_>, |row|
    job_key: Id = row.source.key;
    job_id: Text = Cow::from(&row.source.job_id);
    position: Integer = row.position;
    code: Text = Cow::from(row.finding.code);
    severity: Text = Cow::from(row.finding.severity.to_string());
    seconds: Real = seconds::of(row.finding.nanos);
    share: Real = row.finding.share;
    file: Text = row.finding.file.as_deref().map(Cow::from);
    files: Integer = row.finding.files;
    headline: Text = Cow::from(&row.finding.headline);
    evidence: Text = Cow::from(&row.finding.evidence);
    advice: Text = Cow::from(&row.finding.advice);
    site: Text = row.finding.sites.first().map(|site| Cow::from(site.location.to_string()));
}

pub(super) fn rows(source: &Source, each: EachRow) -> io::Result<()> {
    let mut findings = (1..).zip(&source.diagnosis().findings);
    findings.try_for_each(|(position, finding)| each(&cells(&FindingRow { source, position, finding })))
}

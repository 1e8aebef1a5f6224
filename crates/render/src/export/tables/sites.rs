//! One row for each call site.

use std::borrow::Cow;
use std::io;

use iotrace_analysis::seconds;
use iotrace_analysis::sites::SiteTotals;

use super::{EachRow, Source, text};

struct SiteRow<'a, 'job> {
    source: &'a Source<'job>,
    totals: SiteTotals,
}

columns! { SiteRow<'a, '_>, |row|
    job_key: Id = row.source.key;
    job_id: Text = Cow::from(&row.source.job_id);
    file: Text = row.totals.site.location.file.as_deref().map(text);
    line: Integer = row.totals.site.location.line.map(i64::from);
    function: Text = row.totals.site.location.function.as_deref().map(text);
    object: Text = row.totals.site.location.object.as_deref().map(text);
    offset: Integer = row.totals.site.location.offset.map(|offset| offset as i64);
    seconds: Real = seconds::of(row.totals.nanos);
    share: Real = row.totals.site.share;
    operation: Text = Cow::from(&row.totals.operation);
    path: Text = text(&row.totals.path);
}

pub(super) fn rows(source: &Source, each: EachRow) -> io::Result<()> {
    source.job.stacks().sites().into_iter().try_for_each(|totals| each(&cells(&SiteRow { source, totals })))
}

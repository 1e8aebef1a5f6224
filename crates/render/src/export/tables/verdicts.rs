//! One row for each part of a job's run time.

use std::borrow::Cow;
use std::io;

use iotrace_analysis::diagnosis::Part;
use iotrace_analysis::seconds;

use super::{EachRow, Source, text};

struct PartRow<'a, 'job> {
    source: &'a Source<'job>,
    part: &'a Part,
}

columns! { PartRow<'a, '_>, |row|
    job_key: Id = row.source.key;
    job_id: Text = Cow::from(&row.source.job_id);
    part: Text = Cow::from(row.part.kind.to_string());
    mount_point: Text = row.part.mount.as_deref().map(text);
    seconds: Real = seconds::of(row.part.nanos);
    share: Real = row.part.share;
}

pub(super) fn rows(source: &Source, each: EachRow) -> io::Result<()> {
    source.diagnosis().verdict.parts.iter().try_for_each(|part| each(&cells(&PartRow { source, part })))
}

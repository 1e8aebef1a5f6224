//! Anonymized jobs as a log of iotrace's.

use anyhow::ensure;
use iotrace_analysis::anonymize::is_anonymized;
use iotrace_analysis::{Job, logs};
use iotrace_logfmt::Log;

use super::Args;
use crate::output;
use crate::paths::shown;

pub(super) fn write(args: &Args) -> anyhow::Result<()> {
    let path = &args.output;
    let replaced = path.is_file().then(|| logs::read(path).ok()).flatten();
    let is_original = replaced.is_some_and(|log| !log.runs.iter().all(is_anonymized));
    ensure!(!is_original, "{} is a log, and its names would be lost: give another -o", shown(path));
    output::write_log(path, &Log::join(args.jobs()?.into_iter().map(Job::into_log)))
}

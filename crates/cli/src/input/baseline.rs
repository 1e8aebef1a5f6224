//! From a FILE argument to a baseline.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, ensure};
use iotrace_analysis::Selection;
use iotrace_analysis::gate::{Baseline, BaselineFile};
use iotrace_analysis::logs;

use crate::output::progress;
use crate::paths::shown;

const MAX_MIB: u64 = 64;

/// A baseline file, or what the logs at `path` show.
pub(crate) fn load(path: &Path, selection: &Selection) -> anyhow::Result<Baseline> {
    if path.is_dir() || logs::is_named_as_log(path) || logs::is_log(path) {
        let jobs = super::jobs(&[path.to_owned()], selection)?;
        progress::passes("adding up", &jobs, 1, || Baseline::learn(&jobs)).with_context(|| shown(path))
    } else {
        Ok(read(path)?.into_baseline())
    }
}

pub(crate) fn read(path: &Path) -> anyhow::Result<BaselineFile> {
    let parse = || {
        let mut bytes = Vec::new();
        File::open(path)?.take((MAX_MIB << 20) + 1).read_to_end(&mut bytes)?;
        ensure!(
            bytes.len() as u64 <= MAX_MIB << 20,
            "the file is over the limit of {MAX_MIB} MiB for a baseline"
        );
        Ok(BaselineFile::parse(&bytes)?)
    };
    parse().with_context(|| shown(path))
}

//! From a FILE argument to a baseline.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, ensure};
use iotrace_analysis::Selection;
use iotrace_analysis::gate::{Baseline, BaselineFile};

use super::shown;

const MAX_MIB: u64 = 64;

/// A baseline file, or what the logs at `path` show.
pub(crate) fn load(path: &Path, selection: &Selection) -> anyhow::Result<Baseline> {
    let is_named_as_log = path
        .extension()
        .is_some_and(|end| end == iotrace_logfmt::EXTENSION || end == iotrace_darshan::EXTENSION);
    // A pipe can be read only once, so it is taken for a baseline file.
    if is_named_as_log || path.is_dir() || (path.is_file() && super::read(path).is_ok()) {
        Baseline::learn(&super::jobs(&[path.to_owned()], selection)?).with_context(|| shown(path))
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

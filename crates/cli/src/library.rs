//! Where the library is that goes with this binary.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, bail};

use crate::input::shown;

pub(crate) const FILE_NAME: &str = "libiotrace.so";

/// The library's absolute path: `IOTRACE_LIBRARY`, or else beside the binary or in `../lib`.
pub(crate) fn find() -> anyhow::Result<PathBuf> {
    if let Some(chosen) = crate::settings::path("IOTRACE_LIBRARY") {
        if !chosen.is_file() {
            bail!("IOTRACE_LIBRARY is {}, which is not a file", shown(&chosen));
        }
        return Ok(std::path::absolute(chosen)?);
    }
    let binary = env::current_exe().context("can't tell where this program is")?;
    let folder = binary.parent().unwrap_or(&binary);
    let mut places =
        [Some(folder.to_owned()), folder.parent().map(|prefix| prefix.join("lib"))].into_iter().flatten();
    places.find_map(|place| Some(place.join(FILE_NAME)).filter(|path| path.is_file())).with_context(|| {
        format!("{FILE_NAME} is neither in {} nor in ../lib: set IOTRACE_LIBRARY to its path", shown(folder))
    })
}

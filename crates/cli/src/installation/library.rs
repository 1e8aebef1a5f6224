//! Where the library is that goes with this binary.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, ensure};

use super::{EXECUTABLE, cache, place, place_link};
use crate::paths::shown;

pub(crate) const FILE_NAME: &str = "libiotrace.so";
pub(super) const SONAME: &str = concat!("libiotrace.so.", env!("CARGO_PKG_VERSION_MAJOR"));

/// Empty in a debug build.
static CARRIED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/carried"));

/// The library's absolute path: `IOTRACE_LIBRARY`, or beside the binary, or in `../lib`, or else a copy of the
/// one that the binary carries.
pub(crate) fn find() -> anyhow::Result<PathBuf> {
    let unpack = || lay_out(&cache::folder(CARRIED)?, CARRIED);
    let advice = "can't unpack the library; set XDG_CACHE_HOME, or use `iotrace install --prefix DIR`";
    on_disk()?.map_or_else(|| unpack().context(advice), Ok)
}

pub(super) fn contents() -> anyhow::Result<Cow<'static, [u8]>> {
    let Some(path) = on_disk()? else { return Ok(CARRIED.into()) };
    Ok(fs::read(&path).with_context(|| format!("can't read {}", shown(&path)))?.into())
}

/// Puts the library into `folder` under both of its names.
pub(super) fn lay_out(folder: &Path, contents: &[u8]) -> anyhow::Result<PathBuf> {
    place(&folder.join(SONAME), contents, EXECUTABLE)?;
    place_link(&folder.join(FILE_NAME), SONAME.as_ref())?;
    Ok(folder.join(FILE_NAME))
}

/// `None` if there is only the carried one.
fn on_disk() -> anyhow::Result<Option<PathBuf>> {
    if let Some(chosen) = crate::settings::path("IOTRACE_LIBRARY") {
        ensure!(chosen.is_file(), "IOTRACE_LIBRARY is {}, which is not a file", shown(&chosen));
        return Ok(Some(std::path::absolute(chosen)?));
    }
    let binary = env::current_exe().context("can't tell where this program is")?;
    let folder = binary.parent().unwrap_or(&binary);
    let places = [Some(folder.to_owned()), folder.parent().map(|prefix| prefix.join("lib"))];
    let found = places.into_iter().flatten().map(|place| place.join(FILE_NAME)).find(|path| path.is_file());
    ensure!(
        found.is_some() || !CARRIED.is_empty(),
        "{FILE_NAME} is neither in {} nor in ../lib: set IOTRACE_LIBRARY to its path",
        shown(folder)
    );
    Ok(found)
}

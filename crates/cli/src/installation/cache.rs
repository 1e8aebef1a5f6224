//! The user's own folder for files that have no other place. It is under the home folder, which other hosts see.

use std::env;
use std::fs::DirBuilder;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use iotrace_counters::Record;

use crate::paths::shown;

/// A private folder that is the same for the same `key` and version.
pub(super) fn folder(key: &[u8]) -> anyhow::Result<PathBuf> {
    let absolute = |path: &PathBuf| path.is_absolute();
    let chosen = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(absolute);
    let base = chosen
        .or_else(|| Some(env::home_dir().filter(absolute)?.join(".cache")))
        .context("there is no home folder")?;
    let ours = base.join("iotrace");
    let folder = ours.join(format!("{}-{:016x}", env!("CARGO_PKG_VERSION"), Record::id_of(key)));
    // Jobs load code from here, so nobody else may be able to change it.
    for folder in [&ours, &folder] {
        let made =
            DirBuilder::new().recursive(true).mode(0o700).create(folder).and_then(|()| folder.metadata());
        let found = made.with_context(|| format!("can't make {}", shown(folder)))?;
        let is_private = found.uid() == rustix::process::geteuid().as_raw() && found.mode() & 0o022 == 0;
        ensure!(is_private, "other users can write to {}", shown(folder));
    }
    Ok(folder)
}

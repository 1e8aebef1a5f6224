//! Gets the library into a command, beside whatever is preloaded already.

use std::env;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

use anyhow::bail;

use crate::installation::library;
use crate::paths::{folder_of, shown};

/// Ours goes last, since sanitisers insist on being first, and takes the place of any other copy of it.
pub(super) fn preload(library: &Path, command: &mut Command) -> anyhow::Result<()> {
    let mut entry = library.as_os_str();
    if entry.as_bytes().contains(&b':') {
        bail!("{} can't be preloaded, because its path has a colon", shown(library));
    }
    // A blank ends an entry of LD_PRELOAD, but not one of the search path.
    if entry.as_bytes().contains(&b' ') {
        let others = env::var_os("LD_LIBRARY_PATH").filter(|others| !others.is_empty());
        let folders: Vec<_> = [folder_of(library).as_os_str()].into_iter().chain(others.as_deref()).collect();
        command.env("LD_LIBRARY_PATH", folders.join(OsStr::new(":")));
        entry = library.file_name().unwrap_or(entry);
    }
    let inherited = env::var_os("LD_PRELOAD").unwrap_or_default();
    let is_ours = |entry: &OsStr| {
        Path::new(entry)
            .file_name()
            .is_some_and(|name| name.as_bytes().starts_with(library::FILE_NAME.as_bytes()))
    };
    let others = inherited.as_bytes().split(|byte| b": ".contains(byte)).map(OsStr::from_bytes);
    let entries: Vec<_> =
        others.filter(|other| !other.is_empty() && !is_ours(other)).chain([entry]).collect();
    command.env("LD_PRELOAD", entries.join(OsStr::new(":")));
    Ok(())
}

//! Small questions about paths, and their conversion to the text that logs keep.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use iotrace_counters::Text;

/// A path as it can safely be printed.
pub(crate) fn shown(path: &Path) -> String {
    text_of(path).to_string()
}

pub(crate) fn text_of(path: &Path) -> Text {
    path.as_os_str().as_bytes().into()
}

pub(crate) fn path_of(text: &[u8]) -> PathBuf {
    OsStr::from_bytes(text).into()
}

pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found == extension)
}

pub(crate) fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|found| (found.dev(), found.ino()));
    identity(one).is_some_and(|one| Some(one) == identity(other))
}

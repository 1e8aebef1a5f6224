//! The library's variables that the command reads too.

use std::env;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

/// An empty variable counts as unset.
pub(crate) fn path(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// For the lookups that the library makes too.
pub(crate) fn variable(name: &str) -> Option<&'static [u8]> {
    path(name).map(|value| &*value.into_os_string().into_vec().leak())
}

/// `IOTRACE_LOGDIR`, with its `%` fields not yet expanded.
pub(crate) fn log_folder() -> PathBuf {
    path("IOTRACE_LOGDIR").unwrap_or_else(|| ".".into())
}

/// `IOTRACE_LOGMODE`.
pub(crate) fn log_mode() -> u32 {
    variable("IOTRACE_LOGMODE").and_then(iotrace_live::parse_mode).unwrap_or(0o600)
}

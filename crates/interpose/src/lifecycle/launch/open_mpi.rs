//! Makes Open MPI pass the library and its settings to other hosts, without upsetting what the user passes.
//!
//! Version 5 takes patterns of names. Earlier versions have two lists, and abort if both are used: the parameter
//! `mca_base_env_list`, and `-x`, whose occurrences in files make up the parameter `mca_base_env_list_internal`.
//! So we add to the first if it is in use, and else to the second. A variable overrides what files say of a
//! parameter, so what they say is carried over.

use std::ffi::CString;
use std::path::Path;

use iotrace_counters::Text;

use super::parameters::Parameters;
use crate::process::Environment;

const PATTERNS: &str = "PMIX_MCA_pmdl_ompi_include_envars";
const DEFAULT_PATTERNS: &[u8] = b"OMPI_*,OPAL_*";
const LIST: &str = "mca_base_env_list";
const X_LIST: &str = "OMPI_MCA_mca_base_env_list_internal";

/// For version 5.
pub(super) fn extend_patterns(environment: &mut Environment) {
    let patterns = environment.get(PATTERNS).unwrap_or(DEFAULT_PATTERNS);
    environment.set(PATTERNS, &extended(patterns, b',', [&b"LD_PRELOAD"[..], b"IOTRACE_*"]));
}

/// For earlier versions. Where the list is in the command, returns the index of that word and its replacement.
pub(super) fn extend_lists(
    launcher: &Path,
    command: &[Text],
    environment: &mut Environment,
) -> Option<(usize, CString)> {
    let parameters = Parameters::of(launcher, command, environment);
    let ours: Vec<_> =
        environment.names().filter(|&name| name == b"LD_PRELOAD" || name.starts_with(b"IOTRACE_")).collect();
    let delimiter = parameters
        .get("mca_base_env_list_delimiter", environment)
        .and_then(<[u8]>::first)
        .map_or(b';', |&byte| byte);
    let Some(list) = parameters.get(LIST, environment) else {
        let exported = parameters.exported().collect::<Vec<_>>().join(&b';');
        environment.set(X_LIST, &extended(environment.get(X_LIST).unwrap_or(&exported), b';', ours));
        return None;
    };
    let list = extended(list, delimiter, ours);
    match parameters.place_in_command(LIST) {
        Some(index) => Some((index, CString::new(list).ok()?)),
        None => {
            environment.set(&format!("OMPI_MCA_{LIST}"), &list);
            None
        }
    }
}

/// `list` with those of `names` that it lacks. Its entries are `NAME` or `NAME=value`.
fn extended<'a>(list: &'a [u8], delimiter: u8, names: impl IntoIterator<Item = &'a [u8]>) -> Vec<u8> {
    let mut entries: Vec<_> =
        list.split(|&byte| byte == delimiter).filter(|entry| !entry.is_empty()).collect();
    for name in names {
        if !entries.iter().any(|entry| matches!(entry.strip_prefix(name), Some([] | [b'=', ..]))) {
            entries.push(name);
        }
    }
    entries.join(&delimiter)
}

//! Makes Open MPI pass the library and its settings to other hosts, without upsetting what the user passes.
//!
//! Version 5 takes patterns of names. Earlier versions have two lists, and abort if both are used: the parameter
//! `mca_base_env_list`, and `-x`, whose occurrences in files make up the parameter `mca_base_env_list_internal`.
//! So we add to the first if it is in use, and else to the second. A variable overrides what files say of a
//! parameter, so what they say is carried over.

use std::ffi::{CString, OsStr};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use iotrace_counters::Text;

use crate::settings::Environment;

const PATTERNS: &str = "PMIX_MCA_pmdl_ompi_include_envars";
const DEFAULT_PATTERNS: &[u8] = b"OMPI_*,OPAL_*";
const LIST: &str = "mca_base_env_list";
const X_LIST: &str = "OMPI_MCA_mca_base_env_list_internal";

/// Returns a word of the command, and its index, where that has to be replaced.
pub(super) fn forward(command: &[Text], environment: &mut Environment) -> Option<(usize, CString)> {
    let launcher = std::env::current_exe().ok()?;
    match launcher.file_name()?.as_bytes() {
        b"prte" | b"prterun" | b"prun" => {
            let patterns = environment.get(PATTERNS).unwrap_or(DEFAULT_PATTERNS);
            environment.set(PATTERNS, &extended(patterns, b',', [&b"LD_PRELOAD"[..], b"IOTRACE_*"]));
            None
        }
        b"orterun" => extend_lists(&Parameters::of(&launcher, command, environment), environment),
        _ => None,
    }
}

fn extend_lists(parameters: &Parameters, environment: &mut Environment) -> Option<(usize, CString)> {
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

/// Where the user and the site set Open MPI's parameters.
struct Parameters<'a> {
    command: &'a [Text],
    /// In order of precedence.
    files: Vec<Vec<u8>>,
}

impl<'a> Parameters<'a> {
    fn of(launcher: &Path, command: &'a [Text], environment: &Environment) -> Self {
        let path = |bytes: &[u8]| PathBuf::from(OsStr::from_bytes(bytes));
        let paths = |list: &[u8]| list.split(|byte| b",:".contains(byte)).map(path).collect::<Vec<_>>();
        let mut parameters = Self { command, files: Vec::new() };
        let is_tuning = |pair: &&[Text]| matches!(&pair[0][..], b"-tune" | b"--tune" | b"-am" | b"--am");
        let tuning = command.windows(2).filter(is_tuning).map(|pair| &pair[1][..]);
        let tuning = tuning.chain(parameters.get("mca_base_envar_file_prefix", environment));
        let mut files: Vec<_> = tuning.flat_map(paths).collect();
        files.extend(parameters.get("mca_base_param_files", environment).map(paths).unwrap_or_else(|| {
            let user = environment.get("HOME").map(|home| path(home).join(".openmpi/mca-params.conf"));
            let beside = launcher.ancestors().nth(2).map(|prefix| prefix.join("etc"));
            // Debian's and Fedora's packages keep theirs apart.
            let packaged = ["/etc/openmpi".into(), format!("/etc/openmpi-{}", std::env::consts::ARCH).into()];
            let folders =
                environment.get("OPAL_SYSCONFDIR").map(path).into_iter().chain(beside).chain(packaged);
            let site =
                folders.map(|folder| folder.join("openmpi-mca-params.conf")).find(|file| file.exists());
            user.into_iter().chain(site).collect()
        }));
        parameters.files =
            files.iter().filter(|file| file.is_file()).filter_map(|file| fs::read(file).ok()).collect();
        parameters
    }

    fn get(&self, name: &str, environment: &Environment) -> Option<&[u8]> {
        let in_files = || self.lines().find_map(|line| value_in(line, name.as_bytes()));
        let in_command = self.place_in_command(name).map(|index| &self.command[index][..]);
        in_command.or_else(|| environment.get(&format!("OMPI_MCA_{name}"))).or_else(in_files)
    }

    /// The index of the value in `--mca NAME VALUE`.
    fn place_in_command(&self, name: &str) -> Option<usize> {
        let sets_it = |words: &[Text]| is_mca(&words[0]) && *words[1] == *name.as_bytes();
        self.command.windows(3).position(sets_it).map(|index| index + 2)
    }

    /// What follows each `-x` in the files.
    fn exported(&self) -> impl Iterator<Item = &[u8]> {
        self.lines()
            .flat_map(|line| words(line).zip(words(line).skip(1)))
            .filter(|(option, _)| matches!(*option, b"-x" | b"--x"))
            .map(|(_, name)| name)
    }

    fn lines(&self) -> impl Iterator<Item = &[u8]> {
        let lines =
            self.files.iter().flat_map(|file| file.split(|&byte| byte == b'\n')).map(<[u8]>::trim_ascii);
        lines.filter(|line| !line.starts_with(b"#"))
    }
}

fn is_mca(word: &[u8]) -> bool {
    matches!(word, b"-mca" | b"--mca" | b"-gmca" | b"--gmca")
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// The value in a line `NAME = VALUE`, or in one that holds `--mca NAME VALUE`.
fn value_in<'a>(line: &'a [u8], name: &[u8]) -> Option<&'a [u8]> {
    let assigned = line.strip_prefix(name).and_then(|rest| rest.trim_ascii().strip_prefix(b"="));
    let words: Vec<_> = words(line).collect();
    let as_option =
        || words.windows(3).find(|words| is_mca(words[0]) && words[1] == name).map(|words| words[2]);
    assigned.map(<[u8]>::trim_ascii).or_else(as_option).filter(|value| !value.is_empty())
}

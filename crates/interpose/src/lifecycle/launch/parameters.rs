//! What the user and the site have set Open MPI's parameters to: on the command line, in variables and in files.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use iotrace_counters::Text;

use super::parameter_file::ParameterFile;
use crate::process::Environment;

pub(super) struct Parameters<'a> {
    command: &'a [Text],
    /// In order of precedence.
    files: Vec<ParameterFile>,
}

impl<'a> Parameters<'a> {
    pub(super) fn of(launcher: &Path, command: &'a [Text], environment: &Environment) -> Self {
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
        let contents = files.iter().filter(|file| file.is_file()).filter_map(|file| fs::read(file).ok());
        parameters.files = contents.map(|bytes| ParameterFile::parse(&bytes)).collect();
        parameters
    }

    pub(super) fn get(&self, name: &str, environment: &Environment) -> Option<&[u8]> {
        let in_files = || self.files.iter().find_map(|file| file.get(name));
        let in_command = self.place_in_command(name).map(|index| &self.command[index][..]);
        in_command.or_else(|| environment.get(&format!("OMPI_MCA_{name}"))).or_else(in_files)
    }

    /// The index of the value in `--mca NAME VALUE`.
    pub(super) fn place_in_command(&self, name: &str) -> Option<usize> {
        let sets_it = |words: &[Text]| is_mca(&words[0]) && *words[1] == *name.as_bytes();
        self.command.windows(3).position(sets_it).map(|index| index + 2)
    }

    /// What follows each `-x` in the files.
    pub(super) fn exported(&self) -> impl Iterator<Item = &[u8]> {
        self.files.iter().flat_map(|file| &file.exported).map(Vec::as_slice)
    }
}

fn is_mca(word: &[u8]) -> bool {
    matches!(word, b"-mca" | b"--mca" | b"-gmca" | b"--gmca")
}

//! Where logs are looked for when none is named.

use std::cmp::Reverse;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, PathBuf};

use iotrace_counters::Text;
use iotrace_counters::glob::{self, Globs};

use super::find::{directly_in, is_own_file};

#[derive(Debug)]
pub struct LogFolder {
    /// `IOTRACE_LOGDIR`, with its `%` fields not yet expanded.
    pub template: PathBuf,
    /// `IOTRACE_LOGFILE`.
    pub exact_file: Option<PathBuf>,
    /// What `%u` stands for, on a host that knows the user's name.
    pub user_name: Text,
}

impl LogFolder {
    /// The folders that the template has stood for, on any date.
    pub fn folders(&self) -> Vec<PathBuf> {
        let mut folders = vec![PathBuf::new()];
        for part in self.template.components() {
            folders = match self.pattern_of(part) {
                None => folders.into_iter().map(|folder| folder.join(part)).collect(),
                Some(pattern) => {
                    let entries = folders
                        .iter()
                        .filter_map(|folder| fs::read_dir(PathBuf::from(".").join(folder)).ok());
                    let matching = entries
                        .flatten()
                        .flatten()
                        .filter(|entry| pattern.matches(entry.file_name().as_bytes()));
                    matching.map(|entry| entry.path()).collect()
                }
            };
        }
        folders
    }

    /// The newest first.
    pub(super) fn logs(&self) -> Vec<PathBuf> {
        let mut files: Vec<_> =
            self.folders().iter().filter_map(|folder| directly_in(folder).ok()).flatten().collect();
        files.extend(self.exact_file.clone().filter(|file| file.is_file()));
        // In a folder that a site shares, the newest log may be someone else's.
        if files.iter().any(|file| is_own_file(file)) {
            files.retain(|file| is_own_file(file));
        }
        files.sort_by_cached_key(|file| Reverse(fs::metadata(file).and_then(|meta| meta.modified()).ok()));
        files
    }

    fn pattern_of(&self, part: Component<'_>) -> Option<Globs> {
        let text = part.as_os_str().to_str().filter(|text| text.contains('%'))?;
        let escape = |text: &str| String::from_utf8_lossy(&glob::escape(text.as_bytes())).into_owned();
        // Hosts differ in whether they know the user's name.
        let uid = rustix::process::getuid().as_raw();
        let user = format!("{{{},{uid}}}", escape(&self.user_name.to_string()));
        let expand = |piece: &str| {
            escape(piece)
                .replace("%Y", &"[0-9]".repeat(4))
                .replace("%m", "[0-9][0-9]")
                .replace("%d", "[0-9][0-9]")
                .replace("%u", &user)
        };
        let pattern = text.split("%%").map(expand).collect::<Vec<_>>().join("%");
        Globs::new(pattern.as_bytes()).ok()
    }
}

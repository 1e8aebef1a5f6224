//! Where logs are looked for when none is named.

use std::cmp::Reverse;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use iotrace_counters::Text;
use iotrace_counters::glob::{self, Globs};

use super::LoadError;
use super::find::{directly_in, down_to, is_own_file};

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
        // Hosts differ in whether they know the user's name.
        let uid = rustix::process::getuid().as_raw();
        self.folders_of(&format!("{{{},{uid}}}", escape(&self.user_name.to_string())))
    }

    /// The logs of any date, and of all users whose folders can be read.
    pub fn all_logs(&self) -> impl Iterator<Item = Result<PathBuf, LoadError>> + use<> {
        // With no log folder set, this is the working directory, and what lies below it may be a whole home.
        let depth = if self.template == Path::new(".") { 1 } else { usize::MAX };
        let folders = self.folders_of("*").into_iter().filter(|folder| fs::read_dir(folder).is_ok());
        let exact_file = self.exact_file.clone().filter(|file| file.is_file());
        folders.flat_map(move |folder| down_to(depth, &folder)).chain(exact_file.map(Ok))
    }

    /// `user` is the pattern for `%u`.
    fn folders_of(&self, user: &str) -> Vec<PathBuf> {
        let mut folders = vec![PathBuf::new()];
        for part in self.template.components() {
            folders = match Self::pattern_of(part, user) {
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

    fn pattern_of(part: Component<'_>, user: &str) -> Option<Globs> {
        let text = part.as_os_str().to_str().filter(|text| text.contains('%'))?;
        let expand = |piece: &str| {
            escape(piece)
                .replace("%Y", &"[0-9]".repeat(4))
                .replace("%m", "[0-9][0-9]")
                .replace("%d", "[0-9][0-9]")
                .replace("%u", user)
        };
        let pattern = text.split("%%").map(expand).collect::<Vec<_>>().join("%");
        Globs::new(pattern.as_bytes()).ok()
    }
}

fn escape(text: &str) -> String {
    String::from_utf8_lossy(&glob::escape(text.as_bytes())).into_owned()
}

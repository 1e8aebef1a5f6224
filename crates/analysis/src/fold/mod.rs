//! Folds names into patterns that are the same in every run of a job: `ckpt_0007.h5` becomes `ckpt_*.h5`.
//!
//! A pattern never depends on which other files there are, so a series of one file and a series of a thousand
//! get the same one.

mod temporary;
mod words;

use std::collections::{BTreeSet, HashMap};

use iotrace_counters::{Kind, Record, Text};
use iotrace_logfmt::Run;

pub(crate) use temporary::TemporaryNames;

/// Stands for the folders above a file that lies outside the working directory.
pub(crate) const ANYWHERE: &str = "**/";

/// What is particular to one job's names: where it ran, and on which hosts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Folding {
    directory: Text,
    hosts: BTreeSet<String>,
    /// By the id of a temporary file's or folder's path: the pattern of its last part.
    temporaries: HashMap<u64, Vec<u8>>,
}

impl Folding {
    pub(crate) fn of(runs: &[Run]) -> Self {
        let hosts = runs.iter().flat_map(|run| &run.processes).map(|process| process.host.to_string());
        Self {
            directory: runs.first().map(|run| run.info.directory.clone()).unwrap_or_default(),
            hosts: hosts.filter_map(|host| host.split('.').next().map(str::to_owned)).collect(),
            temporaries: HashMap::new(),
        }
    }

    /// Also folds names such as `mkstemp`'s, which takes a pass over all records.
    pub(crate) fn with_temporaries(runs: &[Run], names: TemporaryNames) -> Self {
        Self { temporaries: temporary::patterns(runs, names), ..Self::of(runs) }
    }

    /// The path from the working directory if the file lies under it, and otherwise the path as it is.
    pub(crate) fn relative<'a>(&self, path: &'a [u8]) -> &'a [u8] {
        if self.directory.is_empty() {
            return path;
        }
        match path.strip_prefix(self.directory.strip_suffix(b"/").unwrap_or(&self.directory)) {
            Some(b"" | b"/") => b".",
            Some([b'/', rest @ ..]) => rest,
            _ => path,
        }
    }

    /// The series that a file or dataset belongs to. A file outside the working directory keeps its folders.
    pub(crate) fn series(&self, record: &Record) -> String {
        self.with_member(record, self.fold_file(record.file_name()))
    }

    /// As [`series`](Self::series), but the same on any machine: a file outside the working directory is
    /// `**/name`, since its folders may hold a user's name, a temporary folder or the place of a checkout.
    pub(crate) fn portable(&self, record: &Record) -> String {
        let file = self.fold_file(record.file_name());
        let file = match file.rsplit_once('/') {
            Some((_, name)) if file.starts_with('/') => format!("{ANYWHERE}{name}"),
            _ => file,
        };
        self.with_member(record, file)
    }

    fn with_member(&self, record: &Record, file: String) -> String {
        match (record.kind, record.member_name()) {
            (Kind::Standard | Kind::Condensed, _) => record.name.to_string(),
            (_, Some(member)) => format!("{file}:{}", self.fold(member)),
            (_, None) => file,
        }
    }

    fn fold_file(&self, path: &[u8]) -> String {
        let relative = self.relative(path);
        if self.temporaries.is_empty() || !path.ends_with(relative) {
            return self.fold(relative);
        }
        let mut start = path.len() - relative.len();
        let parts = relative.split(|&byte| byte == b'/').map(|part| {
            let whole = &path[..start + part.len()];
            start = whole.len() + 1;
            self.temporaries.get(&Record::id_of(whole)).map_or(part, Vec::as_slice)
        });
        self.fold(&parts.collect::<Vec<_>>().join(&b'/'))
    }

    pub(crate) fn fold(&self, path: &[u8]) -> String {
        let parts = path.split(|&byte| byte == b'/');
        parts.map(|part| Text(words::fold(part, &self.hosts)).to_string()).collect::<Vec<_>>().join("/")
    }
}

#[cfg(test)]
mod tests {
    use iotrace_counters::{Layer, Rank};

    use super::*;

    fn folding(directory: &str) -> Folding {
        Folding { directory: directory.into(), ..Folding::default() }
    }

    fn file(path: &str) -> Record {
        Record::new(Layer::POSIX, Rank::All, path)
    }

    #[test]
    fn names_are_relative_to_the_working_directory() {
        assert_eq!(folding("/home/ada/run7").portable(&file("/home/ada/run7/out/a_1.h5")), "out/a_*.h5");
        assert_eq!(folding("/home/ada").portable(&file("/home/ada")), ".");
        assert_eq!(folding("/").portable(&file("/a.h5")), "a.h5");
    }

    #[test]
    fn only_a_series_keeps_the_folders_of_a_file_elsewhere() {
        let elsewhere = file("/home/adam/in_3.h5");
        assert_eq!(folding("/home/ada").series(&elsewhere), "/home/adam/in_*.h5");
        assert_eq!(folding("/home/ada").portable(&elsewhere), "**/in_*.h5");
    }

    #[test]
    fn datasets_fold_too() {
        let dataset = Record::of_member(Layer::H5D, Rank::All, b"/data/c12.h5", b"/step_004/u");
        assert_eq!(folding("/job").portable(&dataset), "**/c*.h5:/step_*/u");
    }
}

//! Which files get records.
//!
//! In order: what `IOTRACE_INCLUDE` matches does; what `IOTRACE_EXCLUDE` matches does not; what lies under the
//! job's directory, `$TMPDIR` or another folder for data does; what lies in a system folder does not, unless that
//! folder can hold data too and the file is used as such; all else does.

use iotrace_counters::glob;
use iotrace_live::system::{absolute, base_name};

const SYSTEM_FOLDERS: [&[u8]; 12] =
    [b"etc", b"dev", b"usr", b"bin", b"boot", b"lib", b"lib64", b"opt", b"sbin", b"sys", b"proc", b"var"];
/// Those of them in which containers and sites keep data too.
const MIXED_FOLDERS: [&[u8]; 3] = [b"usr", b"opt", b"var"];
/// Scratch space, and burst buffers, that happen to lie in a system folder.
const DATA_FOLDERS: [&[u8]; 3] = [b"/var/tmp", b"/dev/shm", b"/var/opt/cray/dws/mounts"];

enum Pattern {
    Prefix(Vec<u8>),
    Path(Vec<u8>),
    /// A glob without a slash.
    Name(Vec<u8>),
}

pub(crate) struct TrackedPaths {
    include: Vec<Pattern>,
    exclude: Vec<Pattern>,
    work_folders: Vec<Vec<u8>>,
}

impl TrackedPaths {
    pub(super) fn new(
        include: &[Vec<u8>],
        exclude: &[Vec<u8>],
        directory: &[u8],
        temporary: Option<&[u8]>,
    ) -> Self {
        let patterns =
            |list: &[Vec<u8>]| list.iter().filter_map(|text| Pattern::new(text, directory)).collect();
        let folders = [directory].into_iter().chain(temporary).chain(DATA_FOLDERS);
        let work_folders =
            folders.filter_map(|folder| Some(absolute(folder, directory)?.0)).filter(|folder| folder != b"/");
        Self { include: patterns(include), exclude: patterns(exclude), work_folders: work_folders.collect() }
    }

    /// `is_data` tells whether the file is written, or is used through a library for data.
    pub(crate) fn tracks(&self, path: &[u8], is_data: impl FnOnce() -> bool) -> bool {
        let listed = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(path));
        let holds_it = |folder: &Vec<u8>| matches!(path.strip_prefix(&folder[..]), Some([] | [b'/', ..]));
        let top = path.split(|&byte| byte == b'/').nth(1).unwrap_or_default();
        let by_default = || {
            !SYSTEM_FOLDERS.contains(&top)
                || self.work_folders.iter().any(holds_it)
                || MIXED_FOLDERS.contains(&top) && is_data()
        };
        listed(&self.include) || !listed(&self.exclude) && by_default()
    }
}

impl Pattern {
    /// A relative path is taken from the job's directory.
    fn new(text: &[u8], directory: &[u8]) -> Option<Self> {
        let anchored = || {
            let mut path = absolute(text, directory)?.0;
            path.extend((text.ends_with(b"/") && path != b"/").then_some(b'/'));
            Some(path)
        };
        match text {
            _ if !glob::has_wildcards(text) => anchored().map(Self::Prefix),
            _ if !text.contains(&b'/') => Some(Self::Name(text.to_vec())),
            [b'*', ..] => Some(Self::Path(text.to_vec())),
            _ => anchored().map(Self::Path),
        }
    }

    fn matches(&self, path: &[u8]) -> bool {
        match self {
            Self::Prefix(prefix) => path.starts_with(prefix),
            Self::Path(pattern) => glob::matches(pattern, path),
            Self::Name(pattern) => glob::matches(pattern, base_name(path)) || glob::matches(pattern, path),
        }
    }
}

//! Which files get records.
//!
//! In order: what `IOTRACE_INCLUDE` matches does; what `IOTRACE_EXCLUDE` matches does not; what lies under the
//! job's directory or `$TMPDIR` does; what lies in a system folder does not; all else does.

use iotrace_counters::glob;
use iotrace_live::system::{absolute, base_name};

const SYSTEM_FOLDERS: [&[u8]; 12] =
    [b"etc", b"dev", b"usr", b"bin", b"boot", b"lib", b"lib64", b"opt", b"sbin", b"sys", b"proc", b"var"];
/// Burst buffers that happen to be mounted in a system folder.
const DATAWARP: &[u8] = b"/var/opt/cray/dws/mounts";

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
        let folders = [Some(directory), temporary, Some(DATAWARP)].into_iter().flatten();
        let work_folders =
            folders.filter_map(|folder| Some(absolute(folder, directory)?.0)).filter(|folder| folder != b"/");
        Self { include: patterns(include), exclude: patterns(exclude), work_folders: work_folders.collect() }
    }

    pub(crate) fn tracks(&self, path: &[u8]) -> bool {
        let listed = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(path));
        let holds_it = |folder: &Vec<u8>| matches!(path.strip_prefix(&folder[..]), Some([] | [b'/', ..]));
        let in_system =
            path.split(|&byte| byte == b'/').nth(1).is_some_and(|top| SYSTEM_FOLDERS.contains(&top));
        listed(&self.include)
            || !listed(&self.exclude) && (!in_system || self.work_folders.iter().any(holds_it))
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

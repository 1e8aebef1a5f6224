//! The bytes that the kernel moved for each file, as strace saw them.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use iotrace_tests::{Job, Traced, library_path};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Bytes {
    pub(super) read: i64,
    pub(super) written: i64,
}

/// Each call that moves bytes, and which of its descriptors, counted from 0, it reads and writes.
const CALLS: [(&str, Option<usize>, Option<usize>); 13] = [
    ("read", Some(0), None),
    ("pread64", Some(0), None),
    ("readv", Some(0), None),
    ("preadv", Some(0), None),
    ("preadv2", Some(0), None),
    ("write", None, Some(0)),
    ("pwrite64", None, Some(0)),
    ("writev", None, Some(0)),
    ("pwritev", None, Some(0)),
    ("pwritev2", None, Some(0)),
    ("copy_file_range", Some(0), Some(1)),
    ("splice", Some(0), Some(1)),
    ("sendfile", Some(1), Some(0)),
];

/// A shell line under both strace and the library, so that the two judge the very same run.
pub(super) fn watched(line: &str) -> Traced {
    let calls = CALLS.map(|(name, ..)| name).join(",");
    let options = ["-ff", "--seccomp-bpf", "-qq", "-y", "-s0", "-e", "verbose=none", "-o", "../tmp/strace"];
    let preload = format!("LD_PRELOAD={}", library_path().display());
    Traced::command("strace").bare().args(options).args(["-e", &calls, "-E", &preload, "sh", "-ec", line])
}

/// What a [`watched`] job moved, for each file below its working folder.
pub(super) fn bytes_by_file(job: &Job) -> BTreeMap<PathBuf, Bytes> {
    let mut files = BTreeMap::<PathBuf, Bytes>::new();
    for entry in fs::read_dir(job.path("../tmp")).unwrap().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(b"strace.") {
            for line in fs::read_to_string(entry.path()).unwrap().lines() {
                add_call(&mut files, line);
            }
        }
    }
    files.retain(|file, _| file.starts_with(job.work_dir()));
    files
}

/// A line looks like `write(3</path/to/file>, ""..., 100) = 100`; a failed call adds nothing.
fn add_call(files: &mut BTreeMap<PathBuf, Bytes>, line: &str) -> Option<()> {
    let (name, rest) = line.split_once('(')?;
    let &(_, source, target) = CALLS.iter().find(|call| call.0 == name)?;
    let moved = rest.rsplit_once("= ")?.1.parse::<i64>().ok().filter(|&moved| moved > 0)?;
    let paths: Vec<_> = rest.split('<').skip(1).filter_map(|piece| Some(piece.split_once('>')?.0)).collect();
    if let Some(source) = source {
        files.entry(paths[source].into()).or_default().read += moved;
    }
    if let Some(target) = target {
        files.entry(paths[target].into()).or_default().written += moved;
    }
    Some(())
}

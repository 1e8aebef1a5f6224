//! Finds or makes a name's entry in the state, and decides whether it is tracked.

use std::ffi::c_int;

use iotrace_counters::Kind;
use iotrace_live::state::{File, Untracked};

use super::runtime_files::{is_runtime_file, is_shared_memory};
use crate::process::counted_as::CountedAs;
use crate::process::thread::{Slot, append};
use crate::process::{nesting, setup};

pub(super) const UNNAMED: CountedAs = CountedAs::Untracked(Untracked::Unnamed);

/// The dataset or variable at `path` in `file`.
pub(crate) fn member(slot: &Slot, file: &File, path: &[u8]) -> Option<&'static File> {
    slot.buffers.with_name(|name| {
        append(name, &[file.name(), b":", path])?;
        slot.writer.file(name, path.len() as u32 + 1, || Some(file.kind()))
    })
}

/// What a standard stream is counted under when it leads to no tracked file.
pub(crate) fn standard_stream(slot: &Slot, fd: c_int) -> Option<&'static File> {
    let name = ["<STDIN>", "<STDOUT>", "<STDERR>"].get(usize::try_from(fd).ok()?)?;
    slot.writer.file(name.as_bytes(), 0, || Some(Kind::Standard))
}

/// `is_data` is as for [`tracks`](crate::process::settings::TrackedPaths::tracks).
#[inline]
pub(super) fn intern(slot: &Slot, name: &[u8], is_data: impl FnOnce() -> bool) -> CountedAs {
    let kind = || {
        let is_runtimes = || nesting::current().in_runtime() || is_runtime_file(name);
        let tracked_paths = &setup::get()?.settings.tracked_paths;
        (tracked_paths.tracks(name, || is_data() && !is_runtimes()) && !is_shared_memory(name))
            .then(|| if is_runtimes() { Kind::Runtime } else { Kind::File })
    };
    slot.writer.file(name, 0, kind).map_or(CountedAs::Untracked(Untracked::Excluded), CountedAs::File)
}

//! The absolute path of a dataset in its file, however the program spelled it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::Hdf5;
use super::api::Id;
use super::open_file::OpenFile;

/// What a process may spend on searches. Each walks the file, so a program that follows a reference to each
/// of many datasets would otherwise take quadratic time.
const SEARCH_BUDGET: Duration = Duration::from_millis(250);

impl Hdf5 {
    /// The path that `name` stands for at `location`. To be called quietly.
    pub(super) fn path_at(&self, location: Id, name: &[u8]) -> Option<Vec<u8>> {
        let is_absolute = name.starts_with(b"/") || self.is_file(location);
        Some(join(&if is_absolute { Vec::new() } else { self.api.path(location)? }, name))
    }

    /// The path of an object that was reached by address or by reference. To be called quietly.
    pub(super) fn search_path(&self, object: Id, file: &OpenFile) -> Option<Vec<u8>> {
        static SPENT_NANOS: AtomicU64 = AtomicU64::new(0);
        // A rank that read collective metadata alone would wait for the others for ever.
        if file.driver.collective_metadata || Duration::from_nanos(SPENT_NANOS.load(Relaxed)) > SEARCH_BUDGET
        {
            return None;
        }
        let start = Instant::now();
        let path = self.api.path(object);
        SPENT_NANOS.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
        path
    }
}

/// In HDF5, `.` is the group itself and `..` is a name like any other.
fn join(group: &[u8], name: &[u8]) -> Vec<u8> {
    let parts = [group, name].into_iter().flat_map(|path| path.split(|&byte| byte == b'/'));
    parts
        .filter(|part| !matches!(part, [] | [b'.']))
        .flat_map(|part| [b"/", part])
        .flatten()
        .copied()
        .collect()
}

//! The files and datasets that calls of the upper layers are counted in.

use std::sync::atomic::Ordering::Relaxed;

use iotrace_counters::Kind;
use iotrace_counters::state::File;

use crate::process::counted_as::{AtomicNamed, Named};
use crate::process::{counting, names};

/// A file or dataset. It stays valid for ever, also across `fork`.
#[derive(Clone, Copy)]
pub(crate) struct Target(pub(super) &'static File);

impl Target {
    pub(crate) fn name(self) -> &'static [u8] {
        self.0.name()
    }
}

/// Relaxed: whoever reads it has been given the handle that it belongs to, after it was set.
#[derive(Default)]
pub(crate) struct TargetCell(AtomicNamed);

impl TargetCell {
    #[inline(always)]
    pub(crate) fn get(&self) -> Option<Target> {
        self.0.load(Relaxed)?.file().map(Target)
    }

    pub(crate) fn set(&self, target: Option<Target>) {
        self.0.store(target.map(|target| Named::File(target.0)), Relaxed);
    }
}

/// `None` if the file is excluded or nothing is traced.
pub(crate) fn file(path: &[u8]) -> Option<Target> {
    counting::with_slot(|slot| names::resolve(slot, libc::AT_FDCWD, path))?.file().map(Target)
}

/// The dataset or variable at `path` in `file`.
pub(crate) fn member(file: Target, path: &[u8]) -> Option<Target> {
    if file.0.kind() == Kind::Condensed {
        return Some(file);
    }
    counting::with_slot(|slot| names::member(slot, file.0, path))?.map(Target)
}

/// A name as MPI-IO takes it, without a prefix such as `ufs:` that chooses the file system.
pub(crate) fn without_file_system(name: &[u8]) -> &[u8] {
    const DRIVERS: &str = "beegfs daos gpfs ime lustre nfs panfs pvfs2 quobyte testfs ufs xfs";
    let path = DRIVERS.split(' ').find_map(|driver| name.strip_prefix(driver.as_bytes())?.strip_prefix(b":"));
    // Open MPI's own I/O layer knows no prefixes, and makes a file of the whole name.
    path.filter(|_| rustix::fs::lstat(name).is_err()).unwrap_or(name)
}

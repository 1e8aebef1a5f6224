//! The files and datasets that the libraries' calls are counted in.

use iotrace_counters::Kind;
use iotrace_live::state::File;

use crate::process::{counting, names};

/// A file or dataset. It stays valid for ever, also across `fork`.
pub(crate) type Target = &'static File;

/// `None` if the file is excluded or nothing is traced.
pub(crate) fn file(path: &[u8]) -> Option<Target> {
    counting::with_slot(|slot| names::resolve_as(slot, libc::AT_FDCWD, path, true))?.file()
}

/// The dataset or variable at `path` in `file`.
pub(crate) fn member(file: Target, path: &[u8]) -> Option<Target> {
    if file.kind() == Kind::Condensed {
        return Some(file);
    }
    counting::with_slot(|slot| names::member(slot, file, path))?
}

/// A name as MPI-IO takes it, without a prefix such as `ufs:` that chooses the file system.
pub(crate) fn without_file_system(name: &[u8]) -> &[u8] {
    const DRIVERS: &str = "beegfs bglockless daos gpfs gridftp hfs ime lustre nfs panfs pvfs pvfs2 quobyte sfs testfs ufs xfs zoidfs";
    let is_driver =
        |word: &[u8]| DRIVERS.split(' ').any(|driver| word.eq_ignore_ascii_case(driver.as_bytes()));
    let colon = name.iter().position(|&byte| byte == b':');
    let path = colon.filter(|&colon| is_driver(&name[..colon])).map(|colon| &name[colon + 1..]);
    // Open MPI's own I/O layer knows no prefixes, and makes a file of the whole name.
    path.filter(|_| rustix::fs::lstat(name).is_err()).unwrap_or(name)
}

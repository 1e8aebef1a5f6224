//! A file's file system: its block size, and whether it is Lustre. The kernel is asked once for each folder, and the
//! file system itself, which may mean a trip to its servers, once for each device.

use std::ffi::c_int;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use iotrace_live::state::{File, FileFlag};
use iotrace_logfmt::RunInfo;
use xxhash_rust::xxh3::xxh3_64;

use super::kernel_names::kernel_name;
use super::links::note_links;
use crate::process::thread::Slot;
use crate::sys::{borrow_fd, own_stack};

const LUSTRE_MAGIC: i64 = 0x0bd0_0bd0;
const FUSE_MAGIC: i64 = 0x6573_5546;
/// A description is the logarithm of a block size, and this bit.
const IS_LUSTRE: u8 = 0x80;

/// Each entry holds the top of a hash and, in its lowest byte, a description.
struct Cache<const LEN: usize>([AtomicU64; LEN]);

static BY_FOLDER: Cache<64> = Cache([const { AtomicU64::new(0) }; _]);
static BY_DEVICE: Cache<16> = Cache([const { AtomicU64::new(0) }; _]);

impl<const LEN: usize> Cache<LEN> {
    fn get(&self, key: &[u8], find: impl FnOnce() -> Option<u8>) -> Option<u8> {
        let hash = xxh3_64(key);
        let entry = &self.0[hash as usize % LEN];
        match entry.load(Relaxed) {
            held if held >> 8 == hash >> 8 => Some(held as u8),
            _ => find().inspect(|&description| entry.store(hash >> 8 << 8 | u64::from(description), Relaxed)),
        }
    }
}

/// `fd` is open on `file`.
#[inline]
pub(crate) fn learn_file_system(slot: &Slot, file: &File, fd: c_int) {
    if file.alignment().is_some() {
        return;
    }
    let of_folder = || {
        note_links(slot, file, fd);
        BY_DEVICE.get(&rustix::fs::fstat(borrow_fd(fd)).ok()?.st_dev.to_le_bytes(), || describe(fd))
    };
    let folder = &file.name()[..file.name().iter().rposition(|&byte| byte == b'/').unwrap_or(0)];
    let description = BY_FOLDER.get(folder, of_folder).unwrap_or(4096_u32.ilog2() as u8);
    file.set_alignment(1 << (description & !IS_LUSTRE));
    if description & IS_LUSTRE != 0 {
        file.set(FileFlag::OnLustre);
    }
}

#[cold]
fn describe(fd: c_int) -> Option<u8> {
    let stats = rustix::fs::fstatfs(borrow_fd(fd)).ok()?;
    // A client that runs in user space shows only in the table of mounts.
    let is_listed_as_lustre = || {
        let (mut name, info) =
            (Vec::new(), RunInfo { mounts: iotrace_live::system::mounts(), ..RunInfo::default() });
        kernel_name(fd, &mut name)
            .and_then(|()| info.mount_of(&name))
            .is_some_and(|mount| mount.fs_type.ends_with(b"lustre"))
    };
    let is_lustre = stats.f_type == LUSTRE_MAGIC
        || stats.f_type == FUSE_MAGIC && own_stack::run_small(is_listed_as_lustre) == Some(true);
    // Lustre's own block size says nothing of its stripes, which are usually of 1 MiB.
    Some(if is_lustre { IS_LUSTRE | 20 } else { stats.f_bsize.max(1).ilog2() as u8 })
}

//! The block size of a file's file system. The kernel is asked once for each folder, and the file system itself,
//! which may mean a trip to its servers, once for each device.

use std::ffi::c_int;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use iotrace_live::state::File;
use xxhash_rust::xxh3::xxh3_64;

use crate::sys::borrow_fd;

const LUSTRE_MAGIC: i64 = 0x0bd0_0bd0;

/// Each entry holds the top of a hash and, in its lowest byte, the logarithm of a block size.
struct Cache<const LEN: usize>([AtomicU64; LEN]);

static BY_FOLDER: Cache<64> = Cache([const { AtomicU64::new(0) }; _]);
static BY_DEVICE: Cache<16> = Cache([const { AtomicU64::new(0) }; _]);

impl<const LEN: usize> Cache<LEN> {
    fn get(&self, key: &[u8], find: impl FnOnce() -> Option<i64>) -> Option<i64> {
        let hash = xxh3_64(key);
        let entry = &self.0[hash as usize % LEN];
        match entry.load(Relaxed) {
            held if held >> 8 == hash >> 8 => Some(1 << (held & 0xff)),
            _ => find().inspect(|bytes| entry.store(hash >> 8 << 8 | u64::from(bytes.ilog2()), Relaxed)),
        }
    }
}

/// `fd` is open on `file`.
#[inline]
pub(crate) fn learn_block_size(file: &File, fd: c_int) {
    if file.alignment().is_some() {
        return;
    }
    let (fd, name) = (borrow_fd(fd), file.name());
    let of_file_system = || {
        let stats = rustix::fs::fstatfs(fd).ok()?;
        Some(if stats.f_type == LUSTRE_MAGIC { 1 << 20 } else { stats.f_bsize.max(1) })
    };
    let of_device = || BY_DEVICE.get(&rustix::fs::fstat(fd).ok()?.st_dev.to_le_bytes(), of_file_system);
    let folder = &name[..name.iter().rposition(|&byte| byte == b'/').unwrap_or(0)];
    file.set_alignment(BY_FOLDER.get(folder, of_device).unwrap_or(4096));
}

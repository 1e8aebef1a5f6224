//! Keeps a state folder small where nobody runs `iotrace recover`.

use std::cmp::Reverse;

use iotrace_counters::NANOS_PER_SECOND;
use rustix::fs;
use rustix::io::Errno;

use crate::folder::FileSystem;
use crate::{Batch, Contents, Handover, Life, Machine, Spool, system};

/// The spools of jobs that died are left for `recover` until they pass one of these.
const KEPT_NANOS: i64 = 24 * 60 * 60 * NANOS_PER_SECOND;
const KEPT_SPOOLS: usize = 512;
const KEPT_BYTES: u64 = 256 << 20;
/// The most that one sweep publishes, so that it can't hold a job up for long.
const SWEPT_SPOOLS: usize = 32;
const SWEPT_BYTES: u64 = 128 << 20;

struct Abandoned {
    spool: Spool,
    modified: i64,
    bytes: u64,
}

/// Publishes this user's abandoned spools once they are old or many, and removes them even if that fails.
pub fn sweep(folder: &[u8], here: &Machine) -> Result<(), Errno> {
    // In a folder that hosts share, the ranks of a large job would all go through each other's spools as they start.
    let file_system = FileSystem::of(folder)?;
    if !file_system.is_local() {
        return Ok(());
    }
    let mut spools: Vec<_> = Spool::all_in(folder)?.into_iter().filter_map(abandoned).collect();
    spools.sort_unstable_by_key(|found| Reverse(found.modified));
    let (now, mut held, mut swept, mut swept_bytes) = (system::now(), 0, 0, 0);
    for (newer, Abandoned { spool, modified, bytes }) in spools.into_iter().enumerate() {
        held += bytes;
        if newer < KEPT_SPOOLS && held <= file_system.share(KEPT_BYTES) && now - modified <= KEPT_NANOS {
            continue;
        }
        if swept == SWEPT_SPOOLS || swept_bytes >= SWEPT_BYTES {
            break;
        }
        (swept, swept_bytes) = (swept + 1, swept_bytes + bytes);
        publish_or_discard(&spool, here)?;
    }
    Ok(())
}

fn abandoned(spool: Spool) -> Option<Abandoned> {
    let entries = spool.seems_abandoned().then(|| spool.list())?.ok()?;
    let modified = system::modified(&fs::lstat(&spool.path[..]).ok()?);
    Some(Abandoned { bytes: entries.iter().map(|entry| entry.bytes()).sum(), spool, modified })
}

fn publish_or_discard(spool: &Spool, here: &Machine) -> Result<(), Errno> {
    let _lock = spool.lock()?;
    if Contents::of(spool, here, Handover::Leave)?.processes().any(|found| found.life != Life::Dead) {
        return Ok(());
    }
    let batch = Batch::new(Contents::of(spool, here, Handover::Close)?);
    let destination = batch.contents.description().map(|job| job.destination.clone());
    let failure = destination.and_then(|destination| batch.publish(&destination).err());
    // We may only be short of memory or descriptors.
    if let Some(error @ (Errno::MFILE | Errno::NFILE | Errno::NOMEM | Errno::FBIG)) =
        failure.as_ref().and_then(Errno::from_io_error)
    {
        return Err(error);
    }
    batch.contents.unreadable.iter().for_each(|(path, _)| _ = fs::unlink(&path[..]));
    batch.clear(None);
    Ok(())
}

//! Notes the symbolic links that a name passes through, so that readers can give the file its true path and mount.

use std::ffi::c_int;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use iotrace_counters::Kind;
use iotrace_live::state::{File, FileFlag};
use iotrace_logfmt::topic;
use rustix::fs::{CWD, readlinkat_raw};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::kernel_names::kernel_name;
use crate::process::facts;
use crate::process::thread::Slot;
use crate::sys::own_stack;

/// A farm of links must not crowd the counters out of the state.
const MOST_LINKS: usize = 4096;

/// Hashes of the latest links that were noted, with their targets. Relaxed: a miss only notes a link again.
static NOTED: [AtomicU64; 64] = [const { AtomicU64::new(0) }; _];
static NOTES: AtomicUsize = AtomicUsize::new(0);

/// `fd` is open on `file`. The kernel's name for it costs no request to the file system.
#[cold]
pub(crate) fn note_links(slot: &Slot, file: &File, fd: c_int) {
    file.set(FileFlag::LinksKnown);
    if file.kind() == Kind::File && NOTES.load(Relaxed) < MOST_LINKS {
        slot.buffers.with_name(|true_name| {
            if kernel_name(fd, true_name).is_some() && true_name.starts_with(b"/") && true_name != file.name()
            {
                note_last_link(file.name(), true_name);
            }
        });
    }
}

/// What follows a name's last link is the same in its true name. A file that was renamed may have no such link.
fn note_last_link(name: &[u8], true_name: &[u8]) {
    let ends = (1..=name.len()).rev().filter(|&end| name.get(end).is_none_or(|&byte| byte == b'/'));
    let candidates = ends.map_while(|end| {
        let (link, target) = (&name[..end], true_name.strip_suffix(&name[end..])?);
        let hash = xxh3_64_with_seed(link, xxh3_64(target));
        Some((link, target, hash, &NOTED[hash as usize % NOTED.len()]))
    });
    if candidates.clone().any(|(_, _, hash, noted)| noted.load(Relaxed) == hash) {
        return;
    }
    own_stack::run_small(|| {
        let is_link = |path: &[u8]| readlinkat_raw(CWD, path, &mut [0; 1][..]).is_ok();
        if let Some((link, target, hash, noted)) =
            candidates.into_iter().find(|candidate| is_link(candidate.0))
        {
            noted.store(hash, Relaxed);
            NOTES.fetch_add(1, Relaxed);
            facts::note(topic::LINK, link, target);
        }
    });
}

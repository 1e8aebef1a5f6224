//! The states that traced processes keep while they run, and leave behind when they die.

mod lock;
mod process;
mod recovery;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Once;

use iotrace_live::{Life, Machine, STATE_EXTENSION, Snapshot, default_state_folder};

pub(crate) use recovery::{Recovered, Recovery};

use crate::paths::{has_extension, is_own_file, path_of};
use crate::settings;

/// Commands that only mention dead states look at no more than this many.
const GLANCED_AT: usize = 32;

pub(crate) fn folder() -> PathBuf {
    settings::path("IOTRACE_STATEDIR").unwrap_or_else(|| path_of(&default_state_folder()))
}

/// This user's states. Links, and what others put into a shared folder, are passed over.
pub(crate) fn files_in(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let paths = entries.flatten().map(|entry| entry.path()).filter(|path| is_own_file(path));
    let mut states: Vec<_> = paths.filter(|path| has_extension(path, STATE_EXTENSION)).collect();
    states.sort();
    Ok(states)
}

/// Says so, once, if `recover` would find something to do.
pub(crate) fn mention_recoverable() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| recoverable().into_iter().for_each(crate::output::note));
}

/// A clause for the user, if `recover` would find something to do.
pub(crate) fn recoverable() -> Option<&'static str> {
    let here = Machine::this();
    let orphans = files_in(&folder()).ok()?.into_iter().filter(|path| !process::exists_for(path));
    let mut snapshots = orphans.take(GLANCED_AT).filter_map(|path| Snapshot::open(&path).ok());
    snapshots
        .any(|snapshot| snapshot.is_active() && snapshot.identity.life(&here) == Life::Dead)
        .then_some("processes have died without writing their logs; `iotrace recover` writes them")
}

//! The state folder, where jobs keep their spools while they run, and leave them when they are killed.

mod pending;
mod recovery;

use std::path::{Path, PathBuf};
use std::sync::Once;

use iotrace_analysis::logs;
use iotrace_live::{Contents, Handover, Life, Machine, Spool, SpoolFile, default_state_folder, system};

pub(crate) use pending::Pending;
pub(crate) use recovery::{Recovered, Recovery};

use crate::paths::{path_of, text_of};
use crate::settings;

/// Commands that only mention dead jobs look at no more than this many spools.
const GLANCED_AT: usize = 32;

pub(crate) fn folder() -> PathBuf {
    settings::path("IOTRACE_STATEDIR").unwrap_or_else(|| path_of(&default_state_folder(system::user())))
}

fn spools_in(folder: &Path) -> std::io::Result<Vec<Spool>> {
    Ok(Spool::all_in(&text_of(folder))?)
}

/// This user's states. Links, and what others put into a shared folder, are passed over.
pub(crate) fn files_in(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let entries = spools_in(folder)?.into_iter().flat_map(|spool| spool.list().unwrap_or_default());
    let paths = entries.filter(|entry| entry.kind == SpoolFile::State).map(|entry| path_of(&entry.path));
    let mut states: Vec<_> = paths.filter(|path| logs::is_own_file(path)).collect();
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
    let spools = spools_in(&folder()).ok()?.into_iter().filter(Spool::seems_abandoned).take(GLANCED_AT);
    spools
        .filter_map(|spool| Contents::of(&spool, &here, Handover::Leave).ok())
        .filter(|contents| contents.processes().all(|process| process.life == Life::Dead))
        .any(|contents| contents.has_parts() || contents.killed().next().is_some())
        .then_some("processes have died without writing their logs; `iotrace recover` writes them")
}

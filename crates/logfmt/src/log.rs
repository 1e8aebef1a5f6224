//! A whole log, and the joining of several.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use crate::section::{Section, kind};
use crate::{Damage, FORMAT_VERSION, Run};

pub(crate) const MAGIC: &[u8; 8] = b"\x89IOTRACE";

#[derive(Clone, Debug, Default)]
pub struct Log {
    /// No two have the same id.
    pub runs: Vec<Run>,
    /// What the reader could not salvage.
    pub damage: Vec<Damage>,
}

impl From<Run> for Log {
    fn from(run: Run) -> Self {
        Self { runs: vec![run], damage: Vec::new() }
    }
}

impl Log {
    /// Joins logs. Parts of one run become one run, and a process that is in two logs is counted once.
    pub fn join(logs: impl IntoIterator<Item = Log>) -> Log {
        let mut joined = Log::default();
        let mut parts = Vec::new();
        for log in logs {
            parts.extend(log.runs);
            joined.damage.extend(log.damage);
        }
        // Where parts overlap, the fullest is the one to keep.
        parts.sort_by_key(|part| std::cmp::Reverse((part.processes.len(), part.sections.len())));
        let mut places = BTreeMap::new();
        let mut seen = BTreeSet::new();
        for part in parts {
            let ids = || part.processes.iter().map(|process| (part.info.id, process.id));
            match ids().filter(|id| seen.contains(id)).count() {
                0 => seen.extend(ids()),
                known if known == part.processes.len() => continue,
                _ => {
                    joined.damage.push(Damage::Overlap);
                    continue;
                }
            }
            let place = *places.entry(part.info.id).or_insert(joined.runs.len());
            match joined.runs.get_mut(place) {
                Some(run) => run.join(part),
                None => joined.runs.push(part),
            }
        }
        for run in &mut joined.runs {
            run.processes.sort_by_key(|process| (process.rank, process.start));
        }
        joined.runs.sort_by_cached_key(Run::start);
        joined
    }

    /// Writes the runs. [`damage`](Self::damage) is not written: state it as a fact first.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        write_start(out)?;
        for run in &self.runs {
            run.write_description(out)?;
            run.write_data(out)?;
        }
        write_end(out)
    }
}

/// What a log begins with, for writers that put one together from the sections of several ranks.
pub fn write_start(out: &mut impl Write) -> io::Result<()> {
    out.write_all(MAGIC)?;
    out.write_all(&FORMAT_VERSION.to_le_bytes())
}

/// What a log ends with. A reader that misses it knows that the log was cut short.
pub(crate) fn write_end(out: &mut impl Write) -> io::Result<()> {
    Section::new(kind::END, Vec::new()).write(0, out)
}

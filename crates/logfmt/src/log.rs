//! A whole log, and the joining of several.

use std::cmp::Reverse;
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
    /// A launch whose ranks gave up waiting for each other is reduced as soon as all are there.
    pub fn join(logs: impl IntoIterator<Item = Log>) -> Log {
        let mut joined = Log::default();
        let mut parts = Vec::new();
        for log in logs {
            parts.extend(log.runs);
            joined.damage.extend(log.damage);
        }
        parts.iter_mut().for_each(Run::attribute_sections);
        // Where parts overlap, the fullest is the one to keep, and one that can be taken apart the one to yield.
        parts.sort_by_cached_key(|part| {
            (part.is_divisible(), Reverse((part.processes.len(), part.sections.len())))
        });
        let mut places = BTreeMap::new();
        let mut seen = BTreeSet::new();
        for mut part in parts {
            let run = part.info.id;
            let is_known = |process: u64| seen.contains(&(run, process));
            match part.processes.iter().filter(|process| is_known(process.id)).count() {
                0 => {}
                known if known == part.processes.len() => continue,
                _ if part.is_divisible() => part.remove_processes(is_known),
                _ => {
                    joined.damage.push(Damage::Overlap);
                    continue;
                }
            }
            seen.extend(part.processes.iter().map(|process| (run, process.id)));
            let place = *places.entry(part.info.id).or_insert(joined.runs.len());
            match joined.runs.get_mut(place) {
                Some(run) => run.join(part),
                None => joined.runs.push(part),
            }
        }
        for run in &mut joined.runs {
            run.processes.sort_by_key(|process| (process.rank, process.start));
            crate::catch_up::catch_up(run);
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
pub fn write_end(out: &mut impl Write) -> io::Result<()> {
    Section::new(kind::END, Vec::new()).write(0, out)
}

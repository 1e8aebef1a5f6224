//! A job reduced to what can be compared with another run of it: metrics per group of files and layer.
//!
//! Left out is what depends on how the job was started: standard streams, and the job's own software.

mod metric;
mod place;
mod tally;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use iotrace_counters::{Counter, Kind, Layer, Rank, Record, Text};
use iotrace_logfmt::Run;

pub use metric::Metric;
pub use place::Place;
pub(crate) use place::{layer_key, library_files};
pub(crate) use tally::Tally;

use crate::fold::ANYWHERE;
use crate::units::last_part;
use crate::{Folding, Job, software};

/// What all ranks and processes did to one file or dataset in one layer.
#[derive(Debug)]
pub(crate) struct Usage {
    /// Has no counters: only the layer, and the name as seen from the working directory.
    pub(crate) identity: Record,
    pub(crate) place: Place,
    pub(crate) tally: Tally,
}

#[derive(Debug)]
pub(crate) struct Profile {
    pub(crate) usages: Vec<Usage>,
    /// Of all runs, and at least 1.
    pub(crate) processes: u32,
}

/// What became of a file in any layer, rank or process.
#[derive(Clone, Copy, Default)]
struct Fate {
    opened: bool,
    used: bool,
    written: bool,
    folder: bool,
}

impl Profile {
    pub(crate) fn of(job: &Job) -> Self {
        let (folding, fates) = (Folding::with_temporaries(job.runs()), fates(job));
        let programs = program_names(job);
        let mut usages = BTreeMap::<(Text, Layer), Usage>::new();
        for run in job.runs() {
            for record in job.records_of(run) {
                let fate = fates[&Record::id_of(record.file_name())];
                let file = folding.relative(record.file_name());
                // Only a redirection lets a job use a file that none of its processes opened.
                let is_stream = record.kind == Kind::Standard || (fate.used && !fate.opened);
                if is_stream || software::is_software(file, fate.written, &programs) {
                    continue;
                }
                let tally = Tally::of(run, &record);
                match usages.entry((record.name.clone(), record.layer)) {
                    Entry::Occupied(known) => known.into_mut().tally.add_again(tally),
                    Entry::Vacant(new) => {
                        new.insert(Usage::new(&record, &folding, tally));
                    }
                }
            }
        }
        let pooled = |((name, _), usage): ((Text, Layer), Usage)| {
            let file = &name[..name.len().saturating_sub(usage.identity.member_len as usize)];
            usage.pooled(fates[&Record::id_of(file)])
        };
        let processes = job.runs().iter().map(|run| run.info.ranks.max(1)).fold(0, u32::saturating_add);
        Self { usages: usages.into_iter().map(pooled).collect(), processes }
    }

    /// Takes on the other side's name for a file that lies in the working directory on one side only, as happens
    /// when a link leads there, or a log does not say where it ran.
    pub(crate) fn align<'a>(&mut self, others: impl Iterator<Item = &'a Place>) {
        let others: BTreeSet<_> = others.map(Place::file).collect();
        let ours: BTreeSet<_> = self.usages.iter().map(|usage| usage.place.file()).collect();
        let mut by_last_part = BTreeMap::<_, Vec<&str>>::new();
        for file in others.difference(&ours) {
            by_last_part.entry(last_part(file.as_bytes())).or_default().push(file);
        }
        let other_name = |&file: &&str| match by_last_part.get(last_part(file.as_bytes()))?[..] {
            [only] if only.starts_with(ANYWHERE) || file.starts_with(ANYWHERE) => {
                Some((file.to_owned(), only.to_owned()))
            }
            _ => None,
        };
        let renamed: BTreeMap<_, _> = ours.difference(&others).filter_map(other_name).collect();
        for Usage { place, .. } in &mut self.usages {
            if let Some(name) = renamed.get(place.file()) {
                place.name.replace_range(..place.file().len(), name);
            }
        }
    }

    pub(crate) fn groups(&self) -> BTreeMap<&Place, Tally> {
        let mut groups = BTreeMap::<_, Tally>::new();
        self.usages.iter().for_each(|usage| groups.entry(&usage.place).or_default().add(&usage.tally));
        groups
    }
}

impl Usage {
    fn new(record: &Record, folding: &Folding, tally: Tally) -> Self {
        let (file, member) = record.name.split_at(record.file_name().len());
        let mut identity =
            Record::new(record.layer, Rank::All, Text([folding.relative(file), member].concat()));
        identity.member_len = member.len() as u32;
        Self { identity, place: Place { name: folding.portable(record), layer: record.layer }, tally }
    }

    /// Moves it among the lookups, unless the job moved data in it or opened it as a file of its own.
    fn pooled(mut self, fate: Fate) -> Self {
        let is_folder = fate.folder || *self.identity.name == *b".";
        let is_own = self.tally.has(Metric::Opens) && !is_folder && !self.place.is_elsewhere();
        let is_opened_here = fate.used && self.tally.has(Metric::Opens);
        if self.place.layer.is_lowest() && !self.tally.moves_data() && !is_own && !is_opened_here {
            self.place = Place::lookups(self.place.layer);
            self.tally.uncount();
        }
        self
    }
}

/// By the id of the file's name. No selection narrows it, since it must not change what a file is.
fn fates(job: &Job) -> HashMap<u64, Fate> {
    let mut fates = HashMap::<u64, Fate>::new();
    for record in job.runs().iter().flat_map(Run::records) {
        let fate = fates.entry(Record::id_of(record.file_name())).or_default();
        let adopted = record.sum([Counter::DUPS, Counter::FDOPENS]);
        fate.opened |= record.sum([Counter::OPENS, Counter::CREATES]) > adopted || !record.layer.is_lowest();
        fate.written |= record.get(Counter::WRITES) > 0;
        fate.used |= record.sum([Counter::READS, Counter::WRITES, Counter::MMAPS]) > 0;
        fate.folder |= record.sum([Counter::READDIRS, Counter::MKDIRS]) > 0;
    }
    fates
}

/// The names of the job's programs, and of the scripts that its shells and interpreters ran.
fn program_names(job: &Job) -> Vec<&[u8]> {
    let mut names = BTreeSet::new();
    for run in job.runs() {
        let mut words = run.info.command.iter().map(|word| last_part(word));
        let Some(program) = words.next() else { continue };
        let runs_scripts =
            program.starts_with(b"python") || matches!(program, b"sh" | b"bash" | b"dash" | b"perl");
        names.insert(program);
        names.extend(words.next().filter(|_| runs_scripts));
    }
    names.into_iter().collect()
}

//! A job reduced to what can be compared with another run of it: metrics per group of files and layer.
//!
//! Left out is what depends on how the job was started: standard streams, and the job's own software.

mod amounts;
mod metric;
mod pattern;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use iotrace_counters::{Counter, Kind, Rank, Record, Text};
use iotrace_logfmt::Run;

pub(crate) use amounts::MetricAmounts;
pub use metric::Metric;
pub use pattern::FilePattern;
pub(crate) use pattern::library_files;

pub(crate) use crate::fold::TemporaryNames;

use crate::files::file_id;
use crate::fold::ANYWHERE;
use crate::software::{is_interpreter, is_software};
use crate::units::last_part;
use crate::{FileGroupStats, FileGroups, Folding, Job};

/// What all ranks and processes did to one file or dataset in one layer.
#[derive(Debug)]
pub(crate) struct ProfiledFile {
    /// Has no counters: only the layer, and the name as seen from the working directory.
    pub(crate) identity: Record,
    pub(crate) pattern: FilePattern,
    pub(crate) amounts: MetricAmounts,
}

#[derive(Debug)]
pub(crate) struct Profile {
    pub(crate) files: Vec<ProfiledFile>,
    /// Of all runs, and at least 1.
    pub(crate) processes: u32,
}

/// What became of a file in any layer, rank or process.
#[derive(Clone, Copy, Default)]
struct FileTraits {
    opened: bool,
    used: bool,
    written: bool,
    folder: bool,
}

impl Profile {
    pub(crate) fn of(job: &Job, temporary_names: TemporaryNames) -> Self {
        let (folding, traits_by_file) =
            (Folding::with_temporaries(job.runs(), temporary_names), traits_by_file(job));
        let programs = program_names(job);
        let is_compared = |record: &Record| {
            let traits = traits_by_file[&file_id(record)];
            // Only a redirection lets a job use a file that none of its processes opened.
            let is_stream = record.kind == Kind::Standard || (traits.used && !traits.opened);
            !is_stream && !is_software(folding.relative(record.file_name()), traits.written, &programs)
        };
        let profiled = |file: FileGroupStats| {
            ProfiledFile::new(&file.merged, &folding, MetricAmounts::of(job, &file))
                .or_lookup(traits_by_file[&file_id(&file.merged)])
        };
        let files = FileGroups::by_key(job, is_compared, |first| Record::id_of(&first.name));
        let processes = job.runs().iter().map(|run| run.info.ranks.max(1)).fold(0, u32::saturating_add);
        Self { files: files.into_iter().map(profiled).collect(), processes }
    }

    /// Takes on the other side's name for a file that lies in the working directory on one side only, as happens
    /// when a link leads there, or a log does not say where it ran.
    pub(crate) fn align<'a>(&mut self, others: impl Iterator<Item = &'a FilePattern>) {
        let others: BTreeSet<_> = others.map(FilePattern::file).collect();
        let ours: BTreeSet<_> = self.files.iter().map(|file| file.pattern.file()).collect();
        let mut by_last_part = BTreeMap::<_, Vec<&str>>::new();
        for path in others.difference(&ours) {
            by_last_part.entry(last_part(path.as_bytes())).or_default().push(path);
        }
        let other_name = |&path: &&str| match by_last_part.get(last_part(path.as_bytes()))?[..] {
            [only] if only.starts_with(ANYWHERE) || path.starts_with(ANYWHERE) => {
                Some((path.to_owned(), only.to_owned()))
            }
            _ => None,
        };
        let renamed: BTreeMap<_, _> = ours.difference(&others).filter_map(other_name).collect();
        for ProfiledFile { pattern, .. } in &mut self.files {
            if let Some(name) = renamed.get(pattern.file()) {
                pattern.name.replace_range(..pattern.file().len(), name);
            }
        }
    }

    pub(crate) fn by_pattern(&self) -> BTreeMap<&FilePattern, MetricAmounts> {
        let mut by_pattern = BTreeMap::<_, MetricAmounts>::new();
        self.files.iter().for_each(|file| by_pattern.entry(&file.pattern).or_default().add(&file.amounts));
        by_pattern
    }
}

impl ProfiledFile {
    fn new(record: &Record, folding: &Folding, amounts: MetricAmounts) -> Self {
        let (path, member) = record.name.split_at(record.file_name().len());
        let mut identity =
            Record::new(record.layer, Rank::All, Text([folding.relative(path), member].concat()));
        identity.member_len = member.len() as u32;
        Self {
            identity,
            pattern: FilePattern { name: folding.portable(record), layer: record.layer },
            amounts,
        }
    }

    /// Moves it among the lookups, unless the job moved data in it or opened it as a file of its own.
    fn or_lookup(mut self, traits: FileTraits) -> Self {
        let is_folder = traits.folder || *self.identity.name == *b".";
        let is_own = self.amounts.has(Metric::Opens) && !is_folder && !self.pattern.is_elsewhere();
        let is_opened_here = traits.used && self.amounts.has(Metric::Opens);
        if self.pattern.layer.is_lowest() && !self.amounts.moves_data() && !is_own && !is_opened_here {
            self.pattern = FilePattern::lookups(self.pattern.layer);
            self.amounts.clear_name_counts();
        }
        self
    }
}

/// By the id of the file's name. No selection narrows it, since it must not change what a file is.
fn traits_by_file(job: &Job) -> HashMap<u64, FileTraits> {
    let mut traits_by_file = HashMap::<u64, FileTraits>::new();
    for record in job.runs().iter().flat_map(Run::records) {
        let traits = traits_by_file.entry(file_id(&record)).or_default();
        let adopted = record.sum([Counter::DUPS, Counter::FDOPENS]);
        traits.opened |=
            record.sum([Counter::OPENS, Counter::CREATES]) > adopted || !record.layer.is_lowest();
        traits.written |= record.get(Counter::WRITES) > 0;
        traits.used |= record.sum([Counter::READS, Counter::WRITES, Counter::MMAPS]) > 0;
        traits.folder |= record.sum([Counter::READDIRS, Counter::MKDIRS]) > 0;
    }
    traits_by_file
}

/// The names of the job's programs, and of the scripts that its shells and interpreters ran.
fn program_names(job: &Job) -> Vec<&[u8]> {
    let mut names = BTreeSet::new();
    for run in job.runs() {
        let mut words = run.info.command.iter().map(|word| last_part(word));
        let Some(program) = words.next() else { continue };
        names.insert(program);
        names.extend(words.next().filter(|_| is_interpreter(program)));
    }
    names.into_iter().collect()
}

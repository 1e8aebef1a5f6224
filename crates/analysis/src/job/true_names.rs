//! Gives files their true names: behind symbolic links, and after they were written under a temporary name.
//!
//! The log has the names by which files were opened. One process may write a file and another rename it, so only a
//! reader of the whole job can tell what became of it.

use std::collections::{BTreeSet, HashMap};

use iotrace_counters::{Counter, Record};
use iotrace_logfmt::{Run, topic};

use crate::Folding;
use crate::units::last_part;

/// No file is followed through more renames.
const LONGEST_CHAIN: usize = 16;

#[derive(Default)]
pub(super) struct TrueNames {
    /// `None` for a link that led to different places.
    links: HashMap<Vec<u8>, Option<Vec<u8>>>,
    /// Both are free of links.
    final_names: HashMap<Vec<u8>, Vec<u8>>,
}

/// What happened to a name that was part of a rename. Times are of the last such event.
#[derive(Default)]
struct History {
    /// Record ids of the names that it was renamed to.
    targets: BTreeSet<u64>,
    renamed_away: i64,
    /// It was opened, or another file was renamed to it.
    used: i64,
    is_written: bool,
}

impl TrueNames {
    /// `None` if all names are true already, which takes no pass over the records to find out.
    pub(super) fn of(runs: &[Run]) -> Option<Self> {
        let mut names = Self::default();
        for fact in runs.iter().flat_map(|run| run.facts_on(topic::LINK)) {
            let target =
                names.links.entry(fact.subject.to_vec()).or_insert_with(|| Some(fact.value.to_vec()));
            target.take_if(|target| *target != *fact.value);
        }
        if runs.iter().any(|run| run.facts_on(topic::RENAMES).next().is_some()) {
            names.final_names = names.follow_renames(runs);
        }
        (!names.links.is_empty() || !names.final_names.is_empty()).then_some(names)
    }

    /// The name that a file ends up with, if that is another.
    pub(super) fn of_file(&self, path: &[u8]) -> Option<Vec<u8>> {
        let resolved = self.without_links(path);
        self.final_names.get(&resolved).cloned().or((resolved != path).then_some(resolved))
    }

    /// Returns whether that changed its name.
    pub(super) fn apply(&self, record: &mut Record) -> bool {
        let Some(mut name) = self.of_file(record.file_name()) else { return false };
        if record.member_len > 0 {
            record.set(Counter::FILE_REC_ID, Record::id_of(&name) as i64);
        }
        name.extend(&record.name[record.file_name().len()..]);
        (record.id, record.name.0) = (Record::id_of(&name), name);
        true
    }

    fn without_links(&self, path: &[u8]) -> Vec<u8> {
        let mut ends = (1..=path.len()).rev().filter(|&end| path.get(end).is_none_or(|&byte| byte == b'/'));
        let last_link = ends.find_map(|end| Some((self.links.get(&path[..end])?, &path[end..])));
        last_link
            .and_then(|(target, rest)| Some([target.as_deref()?, rest].concat()))
            .unwrap_or_else(|| path.to_vec())
    }

    fn follow_renames(&self, runs: &[Run]) -> HashMap<Vec<u8>, Vec<u8>> {
        let records = || runs.iter().flat_map(Run::records);
        let (mut names, mut renames) = (HashMap::new(), Vec::new());
        for record in
            records().filter(|record| record.sum([Counter::RENAME_SOURCES, Counter::RENAME_TARGETS]) > 0)
        {
            // A counter keeps one id, so each side tells of the renames that the other has lost.
            let [from, to] =
                [Counter::RENAMED_FROM, Counter::RENAMED_TO].map(|other| record.get(other) as u64);
            renames.extend([(from, record.id), (record.id, to)]);
            names.insert(record.id, self.without_links(&record.name));
        }
        let mut histories = HashMap::<&[u8], History>::new();
        for (source, target) in renames.into_iter().filter(|(_, target)| names.contains_key(target)) {
            names
                .get(&source)
                .inspect(|source| _ = histories.entry(source).or_default().targets.insert(target));
        }
        for record in records() {
            if let Some(history) = histories.get_mut(&self.without_links(record.file_name())[..]) {
                let used = record
                    .get(Counter::F_OPEN_END_TIMESTAMP)
                    .max(record.get(Counter::F_RENAME_TARGET_TIMESTAMP));
                history.used = history.used.max(used);
                history.renamed_away =
                    history.renamed_away.max(record.get(Counter::F_RENAME_SOURCE_TIMESTAMP));
                history.is_written |= record.sum([Counter::WRITES, Counter::MMAPS]) > 0;
            }
        }
        // A name that is used again, as when a restart file makes way for the next, keeps its record.
        let next = |name: &Vec<u8>| {
            let history = histories.get(&name[..]).filter(|history| history.renamed_away > history.used)?;
            common_name(history.targets.iter().map(|target| &names[target][..]).collect())
        };
        let written =
            histories.iter().filter(|(_, history)| history.is_written).map(|(name, _)| name.to_vec());
        let final_name = |name: &Vec<u8>| std::iter::successors(next(name), next).take(LONGEST_CHAIN).last();
        written.filter_map(|name| final_name(&name).map(|last| (name, last))).collect()
    }
}

/// One temporary name may serve a series of files, whose counts are then one record. That gets the series' pattern.
fn common_name(targets: BTreeSet<&[u8]>) -> Option<Vec<u8>> {
    let folded = |path: &&[u8]| {
        let name = last_part(path);
        [&path[..path.len() - name.len()], Folding::default().fold(name).as_bytes()].concat()
    };
    let mut names: BTreeSet<_> =
        targets.iter().map(if targets.len() == 1 { |path: &&[u8]| path.to_vec() } else { folded }).collect();
    names.pop_first().filter(|_| names.is_empty())
}

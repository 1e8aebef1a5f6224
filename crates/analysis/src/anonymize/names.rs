//! Stand-ins for names. They keep what the diagnosis goes by: the tree of folders, series, and what is software.

use std::collections::HashMap;

use iotrace_counters::Text;

use super::public_words as public;
use crate::Folding;

#[derive(Default)]
pub(super) struct Names {
    /// That of the job at hand.
    pub(super) folding: Folding,
    /// By a name's pattern: the pattern's number, and that of each name which has it.
    series: HashMap<String, (usize, HashMap<Vec<u8>, usize>)>,
    hosts: HashMap<Text, usize>,
}

impl Names {
    /// `/home/ada/ckpt_0007.h5` becomes something like `/name-a/name-b/name-c_0.h5`.
    pub(super) fn path(&mut self, path: &[u8]) -> Text {
        Text(path.split(|&byte| byte == b'/').map(|part| self.part(part)).collect::<Vec<_>>().join(&b'/'))
    }

    fn part(&mut self, part: &[u8]) -> Vec<u8> {
        if public::is_path_part(part) {
            return part.to_vec();
        }
        // SQLite's journal is known by the name of its database.
        if let Some((database, ending)) = public::split_journal(part) {
            return [self.with_extension(database), ending.into()].concat();
        }
        self.with_extension(part)
    }

    fn with_extension(&mut self, part: &[u8]) -> Vec<u8> {
        [&self.word(part)[..], public::extension_of(part).as_bytes()].concat()
    }

    /// Keeps nothing but which names are of one series.
    pub(super) fn word(&mut self, word: &[u8]) -> Text {
        if word.is_empty() {
            return Text::default();
        }
        let (pattern, next) = (self.folding.fold(word), self.series.len());
        let is_series = pattern.contains('*');
        let (number, members) = self.series.entry(pattern).or_insert_with(|| (next, HashMap::new()));
        let (name, next) = (format!("name-{}", letters(*number)), members.len());
        if is_series { format!("{name}_{}", members.entry(word.to_vec()).or_insert(next)) } else { name }
            .into()
    }

    /// `name` has no folders.
    pub(super) fn program(&mut self, name: &[u8]) -> Text {
        match public::program_in(name) {
            Some(known) if known.len() == name.len() => name.into(),
            Some(known) => Text([known, b"_", &self.word(name)].concat()),
            None => Text(self.with_extension(name)),
        }
    }

    pub(super) fn fs_type(&mut self, name: &[u8]) -> Text {
        if public::is_fs_type(name) { name.into() } else { self.word(name) }
    }

    pub(super) fn host(&mut self, name: &Text) -> Text {
        let next = self.hosts.len();
        if name.is_empty() {
            Text::default()
        } else {
            format!("host{}", self.hosts.entry(name.clone()).or_insert(next)).into()
        }
    }
}

/// `a` to `z`, then `aa`. Digits would make a series of names that are none.
pub(super) fn letters(number: usize) -> String {
    let last = char::from(b'a' + (number % 26) as u8);
    if number < 26 { last.into() } else { format!("{}{last}", letters(number / 26 - 1)) }
}

//! Finds the random letters in temporary names. Their shape doesn't tell them from a word, but their making does.

use std::collections::{HashMap, HashSet};

use iotrace_counters::{Counter, Record, open_flags};
use iotrace_logfmt::Run;

use crate::units::last_part;

/// How many letters `mkstemp` and its kin choose, and how many Python's `tempfile` does.
const LIBC_LEN: usize = 6;
const PYTHON_LEN: usize = 8;

/// A hash of at least so many digits is spread over folders that are named for its first two.
const SPREAD_HASH_LEN: usize = 30;

/// Which names are taken to be random.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TemporaryNames {
    /// Those that libc, `mktemp` or Python chose.
    Marked,
    /// Also those that a program chose itself.
    All,
}

/// By the id of a path: the pattern of its last part.
pub(super) fn patterns(runs: &[Run], names: TemporaryNames) -> HashMap<u64, Vec<u8>> {
    let (mut patterns, mut made, mut removed) = (HashMap::new(), HashMap::new(), HashSet::new());
    for (run, record) in runs.iter().flat_map(|run| run.records().map(move |record| (run, record))) {
        let (id, name) = (Record::id_of(&record.name), last_part(&record.name));
        patterns.extend(pattern(run, &record).map(|pattern| (id, pattern)));
        if names == TemporaryNames::All {
            // Whoever draws a name must make sure that it is new.
            if record.get(Counter::OPEN_FLAGS) & open_flags::EXCLUSIVE != 0 || record.get(Counter::MKDIRS) > 0
            {
                made.insert(id, without_long_words(name));
            }
            removed.extend((record.get(Counter::UNLINKS) > 0).then_some(id));
            let folder = record.name[..record.name.len() - name.len()].strip_suffix(b"/").unwrap_or_default();
            let is_hex = |word: &[u8]| word.iter().all(u8::is_ascii_hexdigit);
            if name.len() >= SPREAD_HASH_LEN
                && is_hex(name)
                && last_part(folder).len() == 2
                && is_hex(last_part(folder))
            {
                patterns.insert(Record::id_of(folder), b"*".to_vec());
            }
        }
    }
    for (id, pattern) in made.into_iter().filter(|(id, _)| removed.contains(id)) {
        patterns.entry(id).or_insert(pattern);
    }
    patterns
}

/// For a name that the job made and removed again: each word goes that could hold random letters.
fn without_long_words(name: &[u8]) -> Vec<u8> {
    let words = name.chunk_by(|one, other| one.is_ascii_alphanumeric() && other.is_ascii_alphanumeric());
    words.flat_map(|word| if word.len() < LIBC_LEN { word } else { b"*" }).copied().collect()
}

/// The last part of the record's path with its random letters as `*`; `None` if it has none.
fn pattern(run: &Run, record: &Record) -> Option<Vec<u8>> {
    let name = last_part(&record.name);
    let starred =
        |start: usize, len: usize| Some([name.get(..start)?, b"*", name.get(start + len..)?].concat());
    if let tail @ 1.. = record.get(Counter::RANDOM_NAME_TAIL) {
        return starred(name.len().checked_sub(tail.try_into().ok()?)?, LIBC_LEN);
    }
    // Both of the others open their files themselves, and as private ones.
    let is_private = matches!(record.get(Counter::MODE), 0o600 | 0o700) && record.layer.is_lowest();
    let (program, arguments) = run.info.command.split_first().filter(|_| is_private)?;
    match last_part(program) {
        b"mktemp" => arguments.iter().find_map(|template| {
            let template = last_part(template);
            let start = template.windows(3).position(|letters| letters == b"XXX")?;
            starred(start, template[start..].iter().take_while(|&&letter| letter == b'X').count())
        }),
        program if program.starts_with(b"python") => Some(without_python_words(name)),
        _ => None,
    }
}

/// Where Python's letters start and end within a word is unknown, so each word that could hold them goes.
fn without_python_words(name: &[u8]) -> Vec<u8> {
    let is_drawn = |letter: &u8| matches!(letter, b'a'..=b'z' | b'0'..=b'9' | b'_');
    let words = name.chunk_by(|one, other| is_drawn(one) && is_drawn(other));
    let folded = words.flat_map(|word| match word {
        _ if word.len() < PYTHON_LEN => word,
        [b't', b'm', b'p', rest @ ..] if rest.len() >= PYTHON_LEN => b"tmp*",
        _ => b"*",
    });
    folded.copied().collect()
}

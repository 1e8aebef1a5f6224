//! Finds the random letters in temporary names. Their shape doesn't tell them from a word, but their making does.

use iotrace_counters::{Counter, Record};
use iotrace_logfmt::Run;

use crate::units::last_part;

/// How many letters `mkstemp` and its kin choose, and how many Python's `tempfile` does.
const LIBC_LEN: usize = 6;
const PYTHON_LEN: usize = 8;

/// The last part of the record's path with its random letters as `*`; `None` if it has none.
pub(super) fn pattern(run: &Run, record: &Record) -> Option<Vec<u8>> {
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

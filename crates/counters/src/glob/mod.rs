//! The one pattern grammar, of options, variables and baselines. `docs/reference.md` describes it.
//!
//! Braces are expanded when a pattern is read. Matching then takes no memory and no recursion, so it can run
//! inside a traced call.

mod braces;
mod set;

use std::fmt;

use crate::Text;
use set::Set;

/// The most bytes that braces may expand to, in one pattern or list.
const MAX_EXPANDED_LEN: usize = 1 << 20;

/// Matches what any of its patterns matches.
#[derive(Clone, Debug, Default)]
pub struct Globs(Vec<Vec<u8>>);

#[derive(Debug)]
pub struct GlobError {
    pattern: Text,
    problem: &'static str,
}

impl fmt::Display for GlobError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "error parsing glob '{}': {}", String::from_utf8_lossy(&self.pattern), self.problem)
    }
}

impl std::error::Error for GlobError {}

impl Globs {
    pub fn new(pattern: &[u8]) -> Result<Self, GlobError> {
        let mut room = MAX_EXPANDED_LEN;
        expand(pattern, &mut room).map(Self).map_err(|problem| GlobError { pattern: pattern.into(), problem })
    }

    /// Adds each pattern of `other`, between `before` and `after`. Those are patterns too, without braces.
    pub fn add_between(&mut self, before: &[u8], other: &Globs, after: &[u8]) {
        self.0.extend(other.0.iter().map(|pattern| [before, pattern, after].concat()));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matches(&self, text: &[u8]) -> bool {
        self.0.iter().any(|pattern| matches(pattern, text))
    }
}

/// The entries of a variable, as patterns for [`matches`]. Colons and commas outside sets and braces separate them.
///
/// A job can't be refused for a bad pattern. So each entry also counts with its braces, backslashes and unclosed
/// brackets taken as they stand.
pub fn list(mut value: &[u8]) -> Vec<Vec<u8>> {
    let (mut patterns, mut room) = (Vec::new(), MAX_EXPANDED_LEN);
    while !value.is_empty() {
        let mut len = 0;
        while value.get(len).is_some_and(|byte| !b":,".contains(byte)) {
            let rest = &value[len..];
            len += braces::group_len(rest).or_else(|| Some(Set::at_start_of(rest)?.len)).unwrap_or(1);
        }
        let entry = value[..len].trim_ascii();
        value = value.get(len + 1..).unwrap_or_default();
        let as_it_stands = if has_wildcards(entry) { escape_only(entry, b"\\") } else { entry.to_vec() };
        patterns.extend(expand(entry, &mut room).into_iter().flatten().chain([as_it_stands]));
    }
    patterns.retain(|pattern| !pattern.is_empty());
    patterns.dedup();
    patterns
}

pub fn has_wildcards(pattern: &[u8]) -> bool {
    pattern.iter().any(|byte| b"*?[".contains(byte))
}

/// The pattern that matches only `text`.
pub fn escape(text: &[u8]) -> Vec<u8> {
    escape_only(text, b"*?[{},\\")
}

fn escape_only(text: &[u8], special: &[u8]) -> Vec<u8> {
    text.iter().flat_map(|&byte| special.contains(&byte).then_some(b'\\').into_iter().chain([byte])).collect()
}

/// Matches a pattern whose braces are expanded already. What is malformed in it matches itself.
pub fn matches(pattern: &[u8], text: &[u8]) -> bool {
    let (mut in_pattern, mut in_text) = (0, 0);
    // Only the last star ever needs another try. This has where it ends in the pattern and in the text, and
    // whether it is a `**/`.
    let mut star = None;
    loop {
        let rest = &pattern[in_pattern..];
        if rest.starts_with(b"*") {
            let is_folders = rest.starts_with(b"**/") && matches!(pattern[..in_pattern], [] | [.., b'/']);
            in_pattern += if is_folders { 3 } else { 1 };
            star = Some((in_pattern, in_text, is_folders));
            continue;
        }
        let Some(&byte) = text.get(in_text) else { return rest.is_empty() };
        if let Some(len) = match_len(rest, byte) {
            (in_pattern, in_text) = (in_pattern + len, in_text + 1);
            continue;
        }
        let Some((after_star, end, is_folders)) = &mut star else { return false };
        let Some(taken) = text[*end..].iter().position(|&byte| !*is_folders || byte == b'/') else {
            return false;
        };
        *end += taken + 1;
        (in_pattern, in_text) = (*after_star, *end);
    }
}

/// The length of the pattern's first element, if that matches `byte`.
fn match_len(pattern: &[u8], byte: u8) -> Option<usize> {
    if let Some(set) = Set::at_start_of(pattern) {
        return set.contains(byte).then_some(set.len);
    }
    match *pattern {
        [b'\\', escaped, ..] => (escaped == byte).then_some(2),
        [first, ..] => (first == b'?' || first == byte).then_some(1),
        [] => None,
    }
}

/// Where each element of a pattern starts, and its bytes: a set, an escape or a single byte.
fn elements(pattern: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end;
        end += match &pattern[start..] {
            [] => return None,
            [b'\\', _, ..] => 2,
            rest => Set::at_start_of(rest).map_or(1, |set| set.len),
        };
        Some((start, &pattern[start..end]))
    })
}

/// Checks a pattern and expands its braces. That uses up `room`, in bytes.
fn expand(pattern: &[u8], room: &mut usize) -> Result<Vec<Vec<u8>>, &'static str> {
    for (_, element) in elements(pattern) {
        match element {
            b"[" => return Err("unclosed character class; missing ']'"),
            b"\\" => return Err("dangling '\\'"),
            _ if Set::at_start_of(element).is_some_and(|set| set.has_falling_range()) => {
                return Err("invalid range; its start lies after its end");
            }
            _ => {}
        }
    }
    braces::expand(pattern, room)
}

//! Packs many similar names into little text, which `names.js` unpacks.
//!
//! A line is what a name does not share with the start and end of the name before it. Where the lengths of those two
//! shared parts change, the line starts with them, in UTF-16 units and each followed by a tab.

use std::fmt::Write;

/// Packs as many as `room` has bytes for, takes those from it, and says how many names they are. Names are escaped, so
/// they hold no tab or line break.
pub(super) fn pack(mut names: Vec<&str>, room: &mut usize) -> (String, usize) {
    names.sort_unstable();
    let (mut text, mut before, mut shared, mut packed) = (String::new(), "", (0, 0), 0);
    for name in names {
        let start = common(name.chars(), before.chars());
        let end = name.len() - common(name[start..].chars().rev(), before[start..].chars().rev());
        let (lengths, mut line) = ((units(&name[..start]), units(&name[end..])), String::new());
        if lengths != shared {
            let _ = write!(line, "{}\t{}\t", lengths.0, lengths.1);
        }
        let _ = writeln!(line, "{}", &name[start..end]);
        // An attribute spells each of these in five bytes.
        let cost = line.len() + 4 * line.matches(['"', '&', '\'', '<', '>']).count();
        let Some(left) = room.checked_sub(cost) else { break };
        text += &line;
        (*room, before, shared, packed) = (left, name, lengths, packed + 1);
    }
    (text, packed)
}

/// The bytes with which both begin.
fn common(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
    one.zip(other).take_while(|(one, other)| one == other).map(|(letter, _)| letter.len_utf8()).sum()
}

fn units(text: &str) -> usize {
    text.encode_utf16().count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_costs_what_differs_and_the_room_is_kept() {
        let names = || vec!["😀_12.dat", "😀_10.dat", "😀_11.dat", "😀_1.dat"];
        assert_eq!(pack(names(), &mut 100), ("😀_1.dat\n4\t4\t0\n1\n2\n".to_owned(), 4));
        assert_eq!(pack(names(), &mut 18).1, 2);
    }
}

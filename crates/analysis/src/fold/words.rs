//! Finds what varies from run to run within one part of a path: numbers, hashes, random names and hosts.

use std::collections::BTreeSet;

/// Words whose digits are part of a format's name, not a count.
const FORMATS: &[&str] = &[
    "h4", "h5", "hdf4", "hdf5", "he5", "fast5", "nc3", "nc4", "netcdf4", "bp4", "bp5", "grib2", "bz2", "lz4",
    "md5", "sha256", "sqlite3", "mp3", "mp4", "f90",
];

/// How `mktemp`, Rust's `tempfile` and Python's `tempfile` begin a name, and how many random characters follow.
const TEMPORARY: &[(&str, usize)] = &[("tmp.", 10), (".tmp", 6), ("tmp", 8)];

/// Git's short hashes have 7 digits, and hardly a word that long is spelled with `a` to `f` alone.
const HASH_LEN: usize = 7;

pub(super) fn fold(name: &[u8], hosts: &BTreeSet<String>) -> Vec<u8> {
    let mut folded = Vec::with_capacity(name.len());
    let mut at = 0;
    if let Some((prefix, random)) = temporary(name) {
        folded.extend(prefix.bytes().chain(*b"*"));
        at = prefix.len() + random;
    }
    while at < name.len() {
        let rest = &name[at..];
        let word = leading(rest, u8::is_ascii_alphanumeric);
        // A name that merely starts like the host, such as `build.log` on `build`, stays.
        let varying = hash_len(rest).or_else(|| host_len(rest, hosts).filter(|_| at > 0));
        match varying {
            Some(_) => push_star(&mut folded),
            None if rest[0] == b'*' => push_star(&mut folded),
            None if word.is_empty() => folded.push(rest[0]),
            None => push_word(word, name[..at].ends_with(b"."), &mut folded),
        }
        at += varying.unwrap_or(word.len().max(1));
    }
    folded
}

fn temporary(name: &[u8]) -> Option<(&'static str, usize)> {
    TEMPORARY.iter().copied().find(|&(prefix, random)| {
        let is_random = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        name.strip_prefix(prefix.as_bytes()).is_some_and(|rest| leading(rest, is_random).len() == random)
    })
}

/// The length of a hash or a UUID at the start of `text`.
fn hash_len(text: &[u8]) -> Option<usize> {
    let is_hex = |word: &[u8], least| word.len() >= least && word.iter().all(u8::is_ascii_hexdigit);
    let first = leading(text, u8::is_ascii_alphanumeric);
    let mut len = is_hex(first, HASH_LEN).then_some(first.len())?;
    while let [b'-', rest @ ..] = &text[len..]
        && let group = leading(rest, u8::is_ascii_alphanumeric)
        && is_hex(group, 4)
    {
        len += 1 + group.len();
    }
    Some(len)
}

fn host_len(text: &[u8], hosts: &BTreeSet<String>) -> Option<usize> {
    let candidate = leading(text, |&byte| byte.is_ascii_alphanumeric() || byte == b'-');
    let ends = (1..=candidate.len()).rev().filter(|&end| candidate.get(end).is_none_or(|&next| next == b'-'));
    ends.into_iter().find(|&end| str::from_utf8(&candidate[..end]).is_ok_and(|name| hosts.contains(name)))
}

fn push_word(word: &[u8], is_extension: bool, folded: &mut Vec<u8>) {
    let mut end = 0;
    for piece in word.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        end += piece.len();
        // On its own, `f90` or `h5` is as likely a member of a series.
        let is_plausible = is_extension || word.len() > 3;
        let is_format =
            is_plausible && FORMATS.iter().any(|format| word[..end].eq_ignore_ascii_case(format.as_bytes()));
        let is_dimension = matches!((piece, &word[end..]), ([b'1'..=b'3'], b"d" | b"D"));
        if piece[0].is_ascii_digit() && !is_format && !is_dimension {
            push_star(folded);
        } else {
            folded.extend(piece);
        }
    }
}

/// Numbers with only a separator between them, as in a date, make one star.
fn push_star(folded: &mut Vec<u8>) {
    match folded[..] {
        [.., b'*'] => {}
        [.., b'*', b'-' | b'_' | b'.' | b':' | b'T'] => folded.truncate(folded.len() - 1),
        _ => folded.push(b'*'),
    }
}

fn leading(text: &[u8], belongs: impl Fn(&u8) -> bool) -> &[u8] {
    &text[..text.iter().position(|byte| !belongs(byte)).unwrap_or(text.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folded(name: &str) -> String {
        String::from_utf8(fold(name.as_bytes(), &["login-a".to_owned(), "build".to_owned()].into())).unwrap()
    }

    #[test]
    fn what_varies_becomes_a_star() {
        for (name, pattern) in [
            ("ckpt_0001.h5", "ckpt_*.h5"),
            ("plt00010", "plt*"),
            ("f90.f90", "f*.f90"),
            ("out.3.48211", "out.*"),
            ("r1s20.dat", "r*s*.dat"),
            ("job.o4412", "job.o*"),
            ("run-2026-01-31T10:11:12.log", "run-*.log"),
            ("tmpa_9xk2zq.h5", "tmp*.h5"),
            ("tmp.Ab3dEfGh1j", "tmp.*"),
            (".tmpQwErTy", ".tmp*"),
            ("part-0b1f6c1e-9d2a-4c55-abcd-5e8f7a6b3c2d.bin", "part-*.bin"),
            ("cache_deadbeef", "cache_*"),
            ("trace.login-a.17.txt", "trace.*.txt"),
        ] {
            assert_eq!(folded(name), pattern);
        }
    }

    #[test]
    fn other_names_stay() {
        for name in
            ["example.h5", "mesh3d.HDF5", "h5part.nc4", "tmp", "tmpfile.txt", "build.log", "é.dat", ""]
        {
            assert_eq!(folded(name), name);
        }
    }
}

//! A file of the spool that is mapped before a `chroot`, so that processes inside can still hand in their parts.
//! A descriptor would serve too, but would be a way out of the jail.
//!
//! Its first word counts the processes whose parts are outstanding. Each entry then has a word with its length
//! in bytes, a word that is 1 once it is whole, and a [part](crate::part).

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, Release};

use iotrace_counters::Text;
use rustix::io::Errno;

use crate::Part;
use crate::part::StoredPart;
use crate::system::Fd;

const WORD: u64 = 8;

#[derive(Clone, Copy)]
pub struct Mailbox(pub &'static [AtomicU64]);

impl Mailbox {
    /// A process has started whose counts are in no file. Unless it reports, the log says that some are missing.
    pub fn expect_part(self) {
        self.0[0].fetch_add(1, Relaxed);
    }

    /// A process that was expected has handed in its part, or has none.
    pub fn cancel_expected_part(self) {
        self.0[0].fetch_sub(1, Relaxed);
    }

    /// False if there is no room.
    pub fn post(self, part: &Part) -> bool {
        let Ok(bytes) = part.to_bytes() else { return false };
        let (len, mut rest) = (bytes.len() as u64, &self.0[1..]);
        while let Some([length, is_whole, body @ ..]) = rest.get(..entry_words(len)) {
            match length.compare_exchange(0, len, Relaxed, Relaxed) {
                Err(taken) => rest = rest.get(entry_words(taken)..).unwrap_or_default(),
                Ok(_) => {
                    for (word, bytes) in body.iter().zip(bytes.chunks(8)) {
                        let mut padded = [0; 8];
                        padded[..bytes.len()].copy_from_slice(bytes);
                        word.store(u64::from_ne_bytes(padded), Relaxed);
                    }
                    // Release: whoever sees this sees the part.
                    is_whole.store(1, Release);
                    return true;
                }
            }
        }
        false
    }
}

/// The whole parts in a mailbox's file, and whether any is outstanding.
pub(crate) fn read(fd: &Fd, path: &Text, owner: u32) -> Result<(Vec<StoredPart>, bool), Errno> {
    let word = |at| fd.read_at(at, 8).map(|bytes| bytes.try_into().map_or(0, u64::from_ne_bytes));
    let (mut parts, mut at) = (Vec::new(), WORD);
    while let len @ 1..=0xffff_ffff = word(at)? {
        if word(at + WORD)? == 1 {
            parts.push(StoredPart::read(fd, path, owner, at + 2 * WORD..at + 2 * WORD + len)?);
        }
        at += entry_words(len) as u64 * WORD;
    }
    Ok((parts, word(0)? != 0))
}

fn entry_words(len: u64) -> usize {
    2 + len.div_ceil(WORD) as usize
}

//! The hints that the program gives MPI, kept as facts about each file.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use iotrace_logfmt::topic;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::layers::library_layer::Handles;
use crate::process::facts;

/// How much of a rank's state hints may take, with the names of their files.
const MAX_BYTES: usize = 64 << 10;

#[derive(Default)]
pub(super) struct Hints {
    /// Hashes of those that are in the state. Programs give the same ones over and over.
    noted: Handles<u64, ()>,
    /// Relaxed: threads that race only overshoot the limit a little.
    bytes: AtomicUsize,
    /// How many times MPI was asked for the hints in effect.
    asked: AtomicUsize,
}

impl Hints {
    pub(super) fn note(&self, file: &[u8], hint: &[u8]) {
        let hash = xxh3_64_with_seed(hint, xxh3_64(file));
        if self.is_full() || self.noted.get(hash).is_some() {
            return;
        }
        self.noted.insert(hash, ());
        facts::note(topic::HINT, file, hint);
        self.bytes.fetch_add(file.len() + hint.len(), Relaxed);
        if self.is_full() {
            let text = "A rank gave MPI over 64 KiB of hints, so those of later files are not listed.";
            facts::note(topic::DEGRADED, b"hints-cap", text.as_bytes());
        }
    }

    /// Whether to ask for the hints in effect on one more file. A job's later files are like its first.
    pub(super) fn asks_for_another(&self) -> bool {
        const MOST_FILES: usize = 32;
        self.asked.fetch_add(1, Relaxed) < MOST_FILES
    }

    pub(super) fn is_full(&self) -> bool {
        self.bytes.load(Relaxed) >= MAX_BYTES
    }
}

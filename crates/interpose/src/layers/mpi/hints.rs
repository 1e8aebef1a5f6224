//! The hints that the program gives MPI, kept as facts about each file.

use std::ffi::{CStr, c_int};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use iotrace_live::mask_value;
use iotrace_logfmt::topic;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::abi::MAX_TEXT_LEN;
use super::api::{Handle, Mpi, ok};
use crate::layers::handles::Handles;
use crate::layers::library_layer::Target;
use crate::process;

/// How much of a rank's state hints may take, with the names of their files.
const MAX_BYTES: usize = 64 << 10;

#[derive(Default)]
pub(super) struct Hints {
    /// Hashes of those that are in the state. Programs give the same ones over and over.
    noted: Handles<u64, ()>,
    /// Relaxed: threads that race only overshoot the limit a little.
    bytes: AtomicUsize,
}

impl Hints {
    fn note(&self, file: &[u8], hint: &[u8]) {
        let hash = xxh3_64_with_seed(hint, xxh3_64(file));
        if self.is_full() || self.noted.get(hash).is_some() {
            return;
        }
        self.noted.insert(hash, ());
        process::note(topic::HINT, file, hint);
        self.bytes.fetch_add(file.len() + hint.len(), Relaxed);
        if self.is_full() {
            let text = "A rank gave MPI over 64 KiB of hints, so those of later files are not listed.";
            process::note(topic::DEGRADED, b"hints-cap", text.as_bytes());
        }
    }

    fn is_full(&self) -> bool {
        self.bytes.load(Relaxed) >= MAX_BYTES
    }
}

impl Mpi {
    /// Returns whether there is an info object, even an empty one.
    ///
    /// # Safety
    /// MPI must just have accepted `info`.
    pub(super) unsafe fn note_hints(&self, file: Target, info: Handle) -> bool {
        let given = ![Handle(0), self.info_null].contains(&self.trim(info));
        if given && !self.hints.is_full() {
            // SAFETY: the caller's promise.
            unsafe { self.each_hint(info, |hint| self.hints.note(file.name(), hint)) };
        }
        given
    }

    /// Gives `visit` each as `key=value`, with secrets masked: hints carry the credentials of object stores.
    unsafe fn each_hint(&self, info: Handle, visit: impl Fn(&[u8])) -> Option<()> {
        let (mut count, [mut key, mut value]) = (0, [(); 2].map(|()| vec![0; MAX_TEXT_LEN + 1]));
        // SAFETY: `info` is an info object. MPI ends each text in NUL, and the buffers hold the longest.
        unsafe {
            ok((self.call.PMPI_Info_get_nkeys)(info, &raw mut count))?;
            for index in 0..count {
                let mut found = 0;
                ok((self.call.PMPI_Info_get_nthkey)(info, index, key.as_mut_ptr()))?;
                ok((self.call.PMPI_Info_get)(
                    info,
                    key.as_ptr(),
                    MAX_TEXT_LEN as c_int,
                    value.as_mut_ptr(),
                    &raw mut found,
                ))?;
                if found != 0 {
                    let [key, value] = [&key, &value].map(|text| CStr::from_ptr(text.as_ptr()).to_bytes());
                    visit(&[key, &mask_value(key, value)].join(&b'='));
                }
            }
        }
        Some(())
    }
}

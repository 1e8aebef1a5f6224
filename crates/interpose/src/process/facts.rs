//! What the log says of the process besides its counts: versions, libraries, and how tracing degraded.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use iotrace_counters::Text;
use iotrace_live::Keep;
use iotrace_live::state::State;
use iotrace_logfmt::{Fact, topic};

use super::current;
use crate::sys::{dynlink, own_stack};

pub(crate) static IO_URING: Notice = Notice::blind_spot(
    "io_uring",
    "The program uses io_uring. Requests submitted through liburing are counted as asked for, without their \
     results or times; all others are not counted.",
);

/// Keeps a fact in the current recording, if there is one.
pub(crate) fn note(topic: &str, subject: &[u8], value: &[u8]) {
    current::recording().inspect(|recording| recording.note(topic, subject, value));
}

/// A fact that the log must have once, however often it arises.
pub(crate) struct Notice {
    topic: &'static str,
    code: &'static str,
    text: &'static str,
    /// The id of the recording that it was last noted in.
    noted_in: AtomicU64,
}

impl Notice {
    /// For a topic whose facts have no subject or value.
    pub(crate) const fn new(topic: &'static str) -> Self {
        Self { topic, ..Self::blind_spot("", "") }
    }

    /// Something that we can't see into.
    pub(crate) const fn blind_spot(code: &'static str, text: &'static str) -> Self {
        Self { topic: topic::BLIND_SPOT, code, text, noted_in: AtomicU64::new(0) }
    }

    /// Cheap after the first time.
    pub(crate) fn note(&self) {
        let state = current::recording().map_or(0, |recording| recording.first_identity.id);
        if self.noted_in.load(Relaxed) != state && self.noted_in.swap(state, Relaxed) != state {
            note(self.topic, self.code.as_bytes(), self.text.as_bytes());
        }
    }
}

/// Adds the libraries that the state doesn't list yet. It takes the loader's lock: not for signal handlers or
/// fork children.
pub(crate) fn keep_libraries(state: &State) {
    own_stack::run_small(|| {
        let mut paths = Vec::<u8>::with_capacity(32 << 10);
        dynlink::each_path(|path| {
            // Nothing is allocated while the loader's lock is held, so running out of memory can't leave it held.
            if path.starts_with(b"/") && paths.capacity() - paths.len() > path.len() {
                paths.extend(path);
                paths.push(0);
            }
        });
        let known: Vec<_> = <Vec<Fact>>::kept_in(state.view()).flatten().map(|fact| fact.subject).collect();
        let new = paths
            .split(|&byte| byte == 0)
            .map(Text::from)
            .filter(|path| !path.is_empty() && !known.contains(path));
        new.map(|path| Fact::new(topic::LIBRARY, path, "")).collect::<Vec<_>>().keep_in(state)
    });
}

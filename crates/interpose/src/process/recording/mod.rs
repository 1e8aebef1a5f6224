//! One state of the process, with its threads' slots and its storage.
//!
//! A process has one recording at a time, and another after `MPI_Finalize` or a failed `exec`. Ending one only
//! forgets it: its memory stays mapped, since other threads may still count into it and descriptors refer to it.

pub(crate) mod kernel_io;
mod mapped_file;
mod sampler;
mod storage;

use iotrace_live::state::State;
use iotrace_live::{Identity, Keep};
use iotrace_logfmt::{Fact, Resources, Traffic};
use once_cell::race::OnceBox;

use super::thread::SlotPool;
use crate::sys::own_stack;

pub(crate) use mapped_file::MappedFile;
pub(crate) use sampler::StackSampler;
pub(crate) use storage::Storage;

pub(crate) struct Recording {
    pub(crate) state: State,
    pub(crate) slots: SlotPool,
    pub(crate) sampler: &'static StackSampler,
    pub(crate) storage: &'static Storage,
    pub(crate) first_identity: Identity,
    pub(crate) as_rank: OnceBox<Identity>,
    pub(crate) kernel_at_start: Option<Traffic>,
    pub(crate) resources_at_start: Resources,
    /// No recording of this process came before it.
    pub(crate) is_first: bool,
}

impl Recording {
    pub(crate) fn identity(&self) -> &Identity {
        self.as_rank.get().unwrap_or(&self.first_identity)
    }

    /// Keeps a fact in the state, so that it reaches the log however the process ends. Each call takes up room.
    pub(crate) fn note(&self, topic: &str, subject: &[u8], value: &[u8]) {
        own_stack::run_small(|| vec![Fact::new(topic, subject, value)].keep_in(&self.state));
    }
}

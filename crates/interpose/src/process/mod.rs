//! What is known of the traced process: its settings, its recording, its threads, its descriptors and their names.
//!
//! Wrappers come in through [`counting`], which makes all that on first need.

mod counted_as;
pub(crate) mod counting;
pub(crate) mod current;
mod descriptor;
pub(crate) mod facts;
pub(crate) mod fd_table;
pub(crate) mod fork;
mod fork_local;
pub(crate) mod inheritance;
pub(crate) mod jail;
pub(crate) mod launcher;
pub(crate) mod membership;
pub(crate) mod names;
pub(crate) mod nesting;
pub(crate) mod recording;
pub(crate) mod settings;
pub(crate) mod setup;
pub(crate) mod thread;

pub(crate) use counted_as::{AtomicCountedAs, CountedAs};
pub(crate) use descriptor::{Descriptor, InitialOffset, Position, SEVERAL, StreamState};
pub(crate) use settings::{Environment, Settings};
pub(crate) use setup::Setup;
pub(crate) use thread::Slot;

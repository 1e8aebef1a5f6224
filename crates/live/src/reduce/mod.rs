//! Turns the records of all ranks into one log, over any [`Transport`].
//!
//! Every rank calls [`combine`], [`gather`] and [`announce`], in that order. Data moves along a binomial tree in
//! messages of bounded length, so a rank holds its own records and two messages, whatever the others hold.
//!
//! The steps are `async` only so that one thread can simulate many ranks. A transport may simply block.

mod combine;
mod gather;
mod tree;

pub use combine::combine;
pub use gather::{announce, gather};

/// No message is longer.
pub const MAX_MESSAGE_LEN: usize = 256 << 10;

/// Another rank did not answer in time, or made no sense. The reduction is over for this rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("rank {0} stopped answering")]
pub struct Lost(pub u32);

/// Carries messages between ranks, in order. No wait may last for ever.
pub trait Transport {
    fn rank(&self) -> u32;

    fn size(&self) -> u32;

    /// Ends only when `to` has asked for the message, so that none pile up there.
    fn send(&self, to: u32, message: Vec<u8>) -> impl Future<Output = Result<(), Lost>>;

    fn receive(&self, from: u32) -> impl Future<Output = Result<Vec<u8>, Lost>>;
}

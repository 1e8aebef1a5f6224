//! Summaries, findings and comparisons of iotrace logs.

mod fold;

pub use fold::Folding;

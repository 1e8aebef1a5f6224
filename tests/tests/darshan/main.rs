//! Darshan's logs in both directions, the per-call trace, and exports for other tools.

mod anonymize;
mod both_libraries;
mod fleet;
mod judges;
mod perfetto;
mod python;
mod reading;
mod sample;
mod tables;
mod trace;
mod writing;

//! The library in real programs: it counts the truth, and does no harm.

mod cases;
mod destinations;
mod endings;
mod jails;
mod liburing;
mod limits;
mod mpitest;
mod names;
mod neighbours;
mod one_log;
mod panics;
mod real_programs;
mod room;
mod settings;
mod sharing;
mod structure;
mod times;
mod versions;
mod writer;

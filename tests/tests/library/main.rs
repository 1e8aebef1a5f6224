//! The library in real programs: it counts the truth, and does no harm.

mod cases;
mod destinations;
mod endings;
mod liburing;
mod limits;
mod mpitest;
mod names;
mod neighbours;
mod panics;
mod real_programs;
mod settings;
mod sharing;
mod times;
mod versions;
mod writer;

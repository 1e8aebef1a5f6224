//! The library in real programs: it counts the truth, and does no harm.

mod cases;
mod children;
mod destinations;
mod endings;
mod jails;
mod libc_functions;
mod liburing;
mod limits;
mod lustre;
mod mappings;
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
mod system_calls;
mod tasks;
mod times;
mod tracked_folders;
mod versions;
mod writer;

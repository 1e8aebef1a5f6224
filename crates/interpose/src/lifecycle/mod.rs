//! The start and end of a process, and the calls that change what it is.
#![allow(unsafe_code)]

mod chroot;
mod exec;
mod executable;
mod finish;
mod launch;
mod loading;
mod mpi;
mod new_program;
mod sandbox;
mod setuid;
mod spool;
mod start;
mod syscall;
mod wait;
mod wrappers;

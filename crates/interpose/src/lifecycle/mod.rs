//! The start and end of a process, and the calls that change what it is.

pub(crate) mod launch;
mod loading;

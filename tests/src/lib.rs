//! Builds real programs, runs them under iotrace and reads exact numbers from their logs.
//!
//! ```ignore
//! let job = Traced::program("install/plain.c").run();
//! assert_eq!(job.file("out.dat").get("POSIX_BYTES_WRITTEN"), 1000);
//! ```
//!
//! Every run has a [`Sandbox`] and a time limit, so tests run side by side and leave nothing behind.
//! Whatever goes wrong here is a failed test, so functions panic with the cause.

mod counts;
mod emulation;
mod job;
pub mod lustre_attribute;
mod mock_mount;
mod paths;
mod process;
mod program;
pub mod python;
mod sandbox;
mod stack;
mod traced;

pub use counts::Records;
pub use emulation::system_library;
pub use job::{Job, Running};
pub use mock_mount::MockMount;
pub use paths::{cli_path, library_path, repository, venv_program};
pub use process::{Outcome, is_dead, wait_until};
pub use program::Program;
pub use rustix::process::Signal;
pub use sandbox::Sandbox;
pub use stack::{Family, Stack};
pub use traced::Traced;

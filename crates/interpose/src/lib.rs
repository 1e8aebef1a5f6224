//! The library that iotrace loads into a job. `docs/architecture.md` explains how its parts fit.
//!
//! We are a guest: results, `errno`, descriptors, signals and exit status stay as they would be without us.
//! So each wrapper calls the real function exactly once, and our own work uses neither libc's I/O nor its
//! allocator. Nothing is held across a real call that a cancellation or a `longjmp` could leave behind.

#[cfg(not(all(
    target_os = "linux",
    target_env = "gnu",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
compile_error!("iotrace supports Linux with glibc, on x86_64 and aarch64");

mod layers;
mod lifecycle;
mod process;
mod sys;

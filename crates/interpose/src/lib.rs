//! `libiotrace.so`, the library that is loaded into a job. It stands in front of the I/O functions of libc, MPI, HDF5
//! and PnetCDF, counts each call into the process's state, and hands that in when the process ends.
//!
//! It has four floors. Each imports only from those below it, and no two modules import each other.
//!
//! | Floor | Holds |
//! |---|---|
//! | [`lifecycle`] | The start and end of a process: the constructor, `exec`, `exit` and `MPI_Finalize` |
//! | [`layers`] | The wrappers that count I/O, with a folder for each layer |
//! | [`process`] | Settings, the recording that calls count into, threads, descriptors and names |
//! | [`sys`] | The architecture, the heap, stacks, the clock and dynamic linking |
//!
//! A wrapper is a row of [`wrap!`](sys::wrap::wrap), which only says what happened:
//!
//! ```ignore
//! fn fsync(fd: c_int) -> c_int => |real| on_descriptor(fd, Sync(Counter::FSYNCS), real);
//! ```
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

//! HDF5, NetCDF and PnetCDF: real programs against counts that are known by construction.

mod copies;
/// The library has no unit tests of its own, since a test program would wrap its own I/O.
#[path = "../../../crates/interpose/src/layers/hdf5/geometry.rs"]
#[allow(dead_code)]
mod geometry;
mod names;
mod netcdf;
mod newer;
mod on_top;
mod parallel;
mod pnetcdf;
mod serial;

use iotrace_tests::{Job, Program, Stack, Traced};

/// Checks counters of the records that match a glob: `assert_counts!(job, "out.h5", H5F_OPENS = 1, …)`.
macro_rules! assert_counts {
    ($job:expr, $glob:expr, $($counter:ident = $value:expr),+ $(,)?) => {{
        let records = $job.file($glob);
        let (found, wanted) = ([$((stringify!($counter), records.get(stringify!($counter)))),+], [$((stringify!($counter), $value)),+]);
        assert_eq!(found, wanted, "in {}", $glob);
    }};
}
use assert_counts;

fn stacks() -> Vec<Stack> {
    let stacks: Vec<_> = Stack::all().into_iter().filter(Stack::has_hdf5).collect();
    assert!(!stacks.is_empty(), "IOTRACE_TEST_MPI names no stack with HDF5");
    stacks
}

/// Runs a program that needs no MPI on each stack's HDF5, and with Debian's stacks also on its serial one.
fn on_each_hdf5(source: &str, args: &[&str]) -> impl Iterator<Item = Job> {
    let (program, stacks) = (Program::new(source).hdf5(), stacks());
    let serial = stacks[0].prefix().is_none().then(|| program.build());
    let parallel = stacks.into_iter().map(move |stack| program.clone().mpi(&stack).build());
    serial.into_iter().chain(parallel).map(move |program| Traced::command(program).args(args).run())
}

/// The values of the facts with that topic and subject.
fn facts(job: &Job, topic: &str, subject: &str) -> Vec<String> {
    let facts = job.logs().runs.into_iter().flat_map(|run| run.facts);
    let wanted = facts.filter(|fact| fact.topic == topic && *fact.subject == *subject.as_bytes());
    wanted.map(|fact| fact.value.to_string()).collect()
}

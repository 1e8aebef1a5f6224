//! MPI jobs, on every stack under test.

mod as_root;
mod bindings;
mod calls;
mod constants;
mod finalize;
mod launches;

use iotrace_logfmt::Run;
use iotrace_tests::{Sandbox, Stack, Traced};

/// The stacks under test. Each is named as its turn comes, so that a failure shows where it happened.
fn stacks() -> impl Iterator<Item = Stack> {
    stacks_where(|_| true)
}

#[track_caller]
fn stacks_where(fits: fn(&Stack) -> bool) -> impl Iterator<Item = Stack> {
    Stack::all_where(fits).into_iter().inspect(|stack| eprintln!("on {stack}"))
}

fn program(source: &str, stack: &Stack, ranks: u32) -> Traced {
    Traced::program(format!("mpi/{source}")).mpi(stack, ranks)
}

/// The one run that all logs in the folder make up.
#[track_caller]
fn only_run(sandbox: &Sandbox) -> Run {
    let mut runs = sandbox.logs().runs;
    assert_eq!(runs.len(), 1, "{:?}", runs.iter().map(|run| &run.info.command).collect::<Vec<_>>());
    runs.remove(0)
}

fn ranks_of(run: &Run) -> Vec<u32> {
    run.processes.iter().map(|process| process.rank).collect()
}

//! Programs that we did not write, or whose run-time libraries we did not: our bytes per file are
//! those that strace or the job's own parameters give. `docs/coverage.md` lists the results.

mod against_strace;
mod fio;
mod kernel;
mod known_sizes;

use iotrace_tests::{Program, Sandbox};

/// A sandbox with `in.txt`, which has 20,000 lines of numbers in no order.
fn with_text() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "in.txt",
        (0..20_000).map(|line| format!("{} {line}\n", line * 7919 % 20_011)).collect::<String>(),
    );
    sandbox
}

/// The same, with `in.h5` too.
fn with_hdf5() -> Sandbox {
    let sandbox = with_text();
    sandbox.tool::<&str>(Program::new("library/grid.c").hdf5().build(), []).succeeds();
    sandbox
}

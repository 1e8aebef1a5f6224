//! Linking with iotrace, `config`, `doctor`, and the ways to install.

mod doctor;
mod linking;
mod packages;
mod tree;

use std::path::{Path, PathBuf};

use iotrace_tests::{Job, Program, Sandbox, Stack, Traced, cli_path, repository};

/// What `iotrace config --libs` prints with these options, as a shell would split it.
fn link_flags(sandbox: &Sandbox, iotrace: &Path, options: &[&str]) -> Vec<String> {
    let printed = sandbox.tool(iotrace, ["config", "--libs"].iter().chain(options)).succeeds().stdout;
    printed.split_whitespace().map(String::from).collect()
}

/// Builds `app` in the sandbox with a shell line, in which `$1` is the source and `$2` the binary under test.
#[track_caller]
fn build(sandbox: &Sandbox, source: &str, line: &str) -> PathBuf {
    println!("{line}");
    let (tests, line) = (repository().join("tests"), format!("export CPATH=\"$3\"; {line} -o app"));
    let words = [
        "-c".into(),
        line.into(),
        "sh".into(),
        tests.join("programs").join(source),
        cli_path(),
        tests.join("include"),
    ];
    sandbox.tool::<PathBuf>("sh", words).succeeds();
    sandbox.path("app")
}

/// Runs a program that is linked with the library, with no preload.
#[track_caller]
fn run_linked(program: &Path) -> Job {
    Traced::command(program).bare().run()
}

/// A linked program that writes 1,000 bytes to `out.dat` is traced with no preload.
#[track_caller]
fn assert_traces_itself(program: &Path) {
    assert_eq!(run_linked(program).file("out.dat").get("POSIX_BYTES_WRITTEN"), 1000);
}

/// Traces a job of two ranks through `iotrace run` of an installation that is away from the checkout.
#[track_caller]
fn traces_an_mpi_job(home: &Sandbox, iotrace: &Path) {
    let stack = Stack::open_mpi();
    let program = Program::new("install/wrapped-only.c").mpi(&stack).build();
    let run = Traced::command(iotrace).args(["run", "--"]).args(stack.launcher(2)).arg(program);
    let job =
        run.envs(stack.environment()).env("HOME", home.work_dir()).env_remove("XDG_CACHE_HOME").bare().run();
    assert_eq!(job.file("out.dat").get("MPIIO_BYTES_WRITTEN"), 2000);
    assert_eq!(job.log_paths().len(), 1);
}

//! The Python package: as the checkout has it, and the checks that an installed one must pass too.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::{Sandbox, Traced, cli_path, repository, venv_program};

/// The tests' Python, with the checkout's package and with the command under test on its PATH.
pub fn with_package<S: AsRef<OsStr>>(args: impl IntoIterator<Item = S>) -> Traced {
    let path =
        format!("{}:{}", cli_path().with_file_name("").display(), env::var("PATH").unwrap_or_default());
    let python = Traced::command(venv_program("python")).args(args);
    python
        .env("PYTHONPATH", repository().join("python"))
        .env("PYTHONDONTWRITEBYTECODE", "1")
        .env("PATH", path)
}

/// Fills the folder `logs` as the script of checks expects, and returns that script and its argument.
pub fn frame_checks(sandbox: &Sandbox, darshan_log: &Path) -> [PathBuf; 2] {
    Traced::command("sh")
        .args(["-c", "seq 9999 > new && mv new '<b>'"])
        .through_run_with(["--trace", "-o", "logs/job.iotrace"])
        .inside(sandbox)
        .run();
    sandbox.write("logs/theirs.darshan", fs::read(darshan_log).expect("Darshan's log can be read"));
    sandbox.write("logs/bad.iotrace", "rubbish");
    [repository().join("tests/programs/darshan/frames.py"), cli_path()]
}

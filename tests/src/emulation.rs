//! Runs test programs as aarch64 code under qemu, where `IOTRACE_TEST_AARCH64` names a library built for it.
//!
//! The `iotrace` binary stays the native one, so it also shows that states and logs carry over between machines.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use crate::process::{Process, TIME_LIMIT};

const TRIPLE: &str = "aarch64-linux-gnu";

fn library() -> Option<PathBuf> {
    env::var_os("IOTRACE_TEST_AARCH64").map(PathBuf::from)
}

/// The cross compiler that stands in for `native`.
pub(crate) fn compiler(native: &str) -> Option<String> {
    let name = match native {
        "cc" => "gcc",
        "c++" => "g++",
        other => other,
    };
    library().map(|_| format!("{TRIPLE}-{name}"))
}

/// Where the compiler of test programs finds a library such as `libc.so.6`.
pub fn system_library(name: &str) -> PathBuf {
    let mut command = Command::new(compiler("cc").unwrap_or("cc".into()));
    command.arg(format!("-print-file-name={name}"));
    Process::start(command).finish(TIME_LIMIT).succeeds().stdout.trim().into()
}

/// The words that go before the program. The preload must be the guest's alone.
pub(crate) fn emulator(preload: bool) -> Option<Vec<OsString>> {
    let library = library()?;
    let mut words = vec!["qemu-aarch64".into(), "-L".into(), format!("/usr/{TRIPLE}").into()];
    if preload {
        words.extend(["-E".into(), format!("LD_PRELOAD={}", library.display()).into()]);
    }
    Some(words)
}

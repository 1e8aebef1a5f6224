//! Builds what the binary carries: the link-time files and, in release builds, the library.
//!
//! `cargo install` installs nothing but the binary. `IOTRACE_CARRY=FILE` carries that library in place of a new one.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const SONAME: &str = concat!("libiotrace.so.", env!("CARGO_PKG_VERSION_MAJOR"));

fn main() {
    let out = PathBuf::from(variable("OUT_DIR"));
    build_link_files(&out);

    println!("cargo::rerun-if-env-changed=IOTRACE_CARRY");
    let is_lint = env::var_os("CLIPPY_ARGS").is_some();
    let library = match env::var_os("IOTRACE_CARRY") {
        Some(given) => {
            println!("cargo::rerun-if-changed={}", given.display());
            Some(given.into())
        }
        None => (variable("PROFILE") == "release" && !is_lint).then(|| build_library(&out.join("library"))),
    };
    let read = |path: PathBuf| fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    fs::write(out.join("carried"), library.map(read).unwrap_or_default()).expect("OUT_DIR is writable");
}

fn build_link_files(out: &Path) {
    println!("cargo::rerun-if-changed=link");
    // The C compiler that Rust links with is always there, and is the target's.
    let compiler = env::var_os("RUSTC_LINKER").unwrap_or_else(|| "cc".into());
    let compile = |source: &str, output: &str, flags: &[&str]| {
        run(Command::new(&compiler)
            .args(["-O2", "-fPIC"])
            .args(flags)
            .arg(source)
            .arg("-o")
            .arg(out.join(output)));
    };
    compile("link/anchor.c", "anchor.o", &["-c"]);
    // A tail call could store to stack words that the caller did not pass.
    compile("link/static-hdf5.c", "static-hdf5.o", &["-c", "-fno-optimize-sibling-calls", "-fexceptions"]);
    compile("link/stub.c", "stub.so", &["-shared", "-nostdlib", "-s", &format!("-Wl,-soname,{SONAME}")]);
}

/// Cargo can't yet make a binary depend on a shared library, so a second Cargo builds it.
fn build_library(folder: &Path) -> PathBuf {
    for input in
        ["../counters", "../interpose", "../live", "../logfmt", "../../Cargo.toml", "../../Cargo.lock"]
    {
        println!("cargo::rerun-if-changed={input}");
    }
    let target = variable("TARGET");
    run(Command::new(variable("CARGO"))
        .args(["build", "--release", "--locked", "--package", "iotrace-interpose", "--target", &target])
        .arg("--target-dir")
        .arg(folder)
        // The first Cargo holds the lock of its own folder.
        .env("CARGO_BUILD_BUILD_DIR", folder));
    folder.join(target).join("release/libiotrace.so")
}

fn run(command: &mut Command) {
    let status = command.status().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(status.success(), "{command:?}: {status}");
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|error| panic!("{name}: {error}"))
}

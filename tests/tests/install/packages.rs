//! The release files and the installers, each away from the checkout. `scripts/test-packages` runs these.

use std::env::consts::ARCH;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use iotrace_tests::python::frame_checks;
use iotrace_tests::{Sandbox, Traced, repository};

use crate::{assert_traces_itself, build, traces_an_mpi_job};

/// For a whole release build on a loaded machine.
const BUILD_TIME: Duration = Duration::from_secs(3600);

/// The one file of `scripts/release` with that ending.
fn released(ending: &str) -> PathBuf {
    let files = fs::read_dir(repository().join("target/dist")).expect("scripts/release has run");
    let mut paths = files.map(|file| file.unwrap().path());
    paths.find(|path| path.to_string_lossy().ends_with(ending)).expect("scripts/release makes such a file")
}

fn unpacked() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.tool("tar", ["--strip-components=1".into(), "-xf".into(), released(".tar.gz")]).succeeds();
    sandbox
}

/// Tracing and linking work with the binary in `bin` below the sandbox's working folder.
fn is_a_whole_installation(sandbox: &Sandbox) {
    traces_an_mpi_job(sandbox, &sandbox.path("bin/iotrace"));
    let app = build(sandbox, "install/stream.cpp", r#"c++ "$1" $(HOME=$PWD bin/iotrace config --libs)"#);
    assert_traces_itself(&app);
}

fn pip_installs(package: &str) {
    let sandbox = Sandbox::new();
    sandbox.tool("python3", ["-m", "venv", "."]).succeeds();
    // The extra is asked of the installed package, since pip takes none with a local git URL.
    for wanted in [package, "iotrace-cli[pandas]"] {
        let install = Traced::command(sandbox.path("bin/pip")).args(["install", "--no-compile", wanted]);
        install.bare().time_limit(BUILD_TIME).run();
    }
    loads_logs_in_python(&sandbox.path("bin/python"));
    is_a_whole_installation(&sandbox);
    assert!(
        sandbox.path("lib/pkgconfig/iotrace.pc").exists()
            && sandbox.path("share/man/man1/iotrace.1").exists()
    );
    sandbox.tool("test", ["-x", "share/iotrace/slurm/task-prolog"]).succeeds();
    sandbox.tool(sandbox.path("bin/pip"), ["uninstall", "--yes", "iotrace-cli"]).succeeds();
    assert!(!sandbox.path("lib/libiotrace.so").exists());
}

/// The package finds the wheel's command, which is not on the PATH.
fn loads_logs_in_python(python: &Path) {
    let (sandbox, older) = (Sandbox::new(), repository().join("tests/fixtures/log-v3.iotrace"));
    sandbox.cli(["export", "--to", "darshan", older.to_str().unwrap(), "-o", "old.darshan"]).succeeds();
    let checks = frame_checks(&sandbox, &sandbox.path("old.darshan"));
    assert_eq!(sandbox.tool(python, checks).succeeds().stdout, "checked\n");
}

fn newest_glibc(sandbox: &Sandbox, file: &Path) -> u32 {
    let versions = sandbox.tool("readelf", ["--version-info".as_ref(), file]).succeeds().stdout;
    let minor = |rest: &str| rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok();
    versions.split("GLIBC_2.").skip(1).filter_map(minor).max().expect("it needs glibc")
}

#[test]
#[ignore = "needs scripts/release"]
fn release_tarball_needs_an_old_glibc_only_and_wraps_a_new_one() {
    let sandbox = unpacked();
    is_a_whole_installation(&sandbox);
    for file in ["bin/iotrace", "lib/libiotrace.so"] {
        assert!(newest_glibc(&sandbox, file.as_ref()) <= 28, "{file}");
    }
    let job =
        Traced::program("install/newer-glibc.c").env("LD_PRELOAD", sandbox.path("lib/libiotrace.so")).run();
    let counts = ["POSIX_STATS", "POSIX_BYTES_READ"].map(|counter| job.file("from.dat").get(counter));
    assert_eq!((counts, job.file("to.dat").get("POSIX_BYTES_WRITTEN")), ([3, 10], 10));
}

/// Symbol versions don't show a wrapper that expects a function which that glibc lacks.
#[test]
#[ignore = "needs scripts/test-packages"]
fn release_tarball_works_on_the_old_glibc_itself() {
    let (sandbox, tools) = (unpacked(), repository().join("target/tools").display().to_string());
    let root = format!("{tools}/glibc/{ARCH}-conda-linux-gnu/sysroot");
    let old = format!("--sysroot='{root}' -B'{root}/usr/lib64' -L'{root}/usr/lib64' -L'{root}/lib64'");
    build(&sandbox, "install/plain.c", &format!(r#"cc "$1" {old}"#));
    let loader = format!("'{root}'/lib64/ld-2.*.so --library-path '{root}/lib64:{tools}/libgcc/lib'");

    let line = format!("LD_PRELOAD=$PWD/lib/libiotrace.so {loader} ./app && {loader} bin/iotrace summary");
    let job = Traced::shell(line).bare().inside(&sandbox).run();
    assert_eq!(job.file("out.dat").get("POSIX_BYTES_WRITTEN"), 1000);
    assert!(job.outcome.stderr.is_empty() && job.outcome.stdout.contains("out.dat"), "{}", job.outcome);
}

#[test]
#[ignore = "needs scripts/release"]
fn release_binary_alone_unpacks_its_library_in_private_and_mends_it() {
    let sandbox = unpacked();
    fs::remove_dir_all(sandbox.path("lib")).unwrap();
    is_a_whole_installation(&sandbox);

    let cache = sandbox.path(".cache/iotrace");
    assert_eq!(cache.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    let copy = fs::read_dir(&cache).unwrap().next().unwrap().unwrap().path().join("libiotrace.so");
    fs::write(copy, "damaged").unwrap();
    traces_an_mpi_job(&sandbox, &sandbox.path("bin/iotrace"));

    sandbox.tool(sandbox.path("bin/iotrace"), ["install", "--prefix", "tree"]).succeeds();
    traces_an_mpi_job(&Sandbox::new(), &sandbox.path("tree/bin/iotrace"));
}

#[test]
#[ignore = "needs scripts/release"]
fn release_wheel_installs() {
    pip_installs(released(".whl").to_str().unwrap());
}

#[test]
#[ignore = "needs a release build of its own"]
fn from_git_by_cargo() {
    let (sandbox, url) = (Sandbox::new(), format!("file://{}", repository().display()));
    let install = Traced::command("cargo").args(["install", "--locked", "--git", &url, "iotrace", "--root"]);
    install.arg(sandbox.work_dir()).bare().time_limit(BUILD_TIME).run();
    is_a_whole_installation(&sandbox);
}

#[test]
#[ignore = "needs a release build of its own"]
fn from_git_by_pip() {
    pip_installs(&format!("git+file://{}", repository().display()));
}

//! The name of a record leads to the file that the kernel opened.

use std::collections::BTreeMap;
use std::os::unix::fs::symlink;
use std::path::Path;

use iotrace_tests::{Job, Program, Sandbox, Traced};

#[test]
fn names_resolve_as_the_kernel_resolves_them() {
    let job = Traced::program("library/names.c").run();
    let mut logged = BTreeMap::new();
    for (name, bytes) in job.file("f").by_name("POSIX_BYTES_WRITTEN") {
        let file = name.canonicalize().unwrap_or_else(|error| panic!("{}: {error}", name.display()));
        *logged.entry(file).or_default() += bytes;
    }
    let on_disk = ["f", "a/f", "a/b/f", "new/f"].map(|name| (job.path(name), job.size(name)));
    assert_eq!(logged, BTreeMap::from(on_disk));
}

/// As `summary` shows them: each name from the working folder, with the bytes written to it.
fn written(job: &Job, options: &[&str]) -> Vec<String> {
    let summary = job.cli([&["summary", "--json", "--top", "100"], options].concat()).succeeds().json();
    let files = summary["top_files"].as_array().unwrap().iter().filter(|file| file["bytes_written"] != 0);
    let line = |file: &serde_json::Value| {
        let name = Path::new(file["name"].as_str().unwrap());
        format!("{} {}", name.strip_prefix(job.work_dir()).unwrap_or(name).display(), file["bytes_written"])
    };
    let mut lines: Vec<_> = files.map(line).collect();
    lines.sort();
    lines
}

#[test]
fn a_file_in_a_renamed_folder_has_the_new_name() {
    let by_a_child = "mkdir a; cd a; printf 1 > x; mv ../a ../b; printf 22 > y";
    assert_eq!(written(&Traced::shell(by_a_child).run(), &[]), ["a/x 1", "b/y 2"]);
    let through_a_descriptor = "import os\n\
        os.mkdir('a'); folder = os.open('a', os.O_RDONLY); os.rename('a', 'c')\n\
        os.write(os.open('z', os.O_CREAT | os.O_WRONLY, dir_fd=folder), b'333')";
    let job = Traced::command("/usr/bin/python3").args(["-c", through_a_descriptor]).run();
    assert_eq!(written(&job, &[]), ["c/z 3"]);
}

#[test]
fn a_file_behind_a_link_has_its_true_path_and_mount() {
    let (sandbox, elsewhere) = (Sandbox::new(), tempfile::tempdir_in("/dev/shm").unwrap());
    symlink(elsewhere.path(), sandbox.path("scratch")).unwrap();
    symlink("real.dat", sandbox.path("alias.dat")).unwrap();
    let line = "printf 1 > first; printf 22 > scratch/out; printf 333 > alias.dat; printf 4444 >> real.dat";
    let job = Traced::shell(line).inside(&sandbox).run();
    let out = format!("{}/out", elsewhere.path().display());
    assert_eq!(written(&job, &[]), [&format!("{out} 2"), "first 1", "real.dat 7"]);
    // The name that the program used still selects it.
    let rows = job.cli(["parse", "--path", "*/scratch/out"]).succeeds().stdout;
    assert!(rows.contains(&format!("POSIX_BYTES_WRITTEN\t2\t{out}\t/dev/shm\ttmpfs")), "{rows}");
}

#[test]
fn a_file_that_is_written_and_then_renamed_has_its_final_name() {
    let job = Traced::shell("printf 1 > a.tmp; mv a.tmp b.tmp; mv b.tmp out; printf 22 > other").run();
    assert_eq!(written(&job, &[]), ["other 2", "out 1"]);
    assert_eq!(written(&job, &["--path", "out"]), ["out 1"]);
    let series = "for step in 1 2 3; do printf 22 > draft; mv draft ckpt_0$step.dat; done";
    assert_eq!(written(&Traced::shell(series).run(), &[]), ["ckpt_*.dat 6"]);
    let rotated = "printf 1 > restart; mv restart restart.old; printf 22 > restart";
    assert_eq!(written(&Traced::shell(rotated).run(), &[]), ["restart 3"]);
}

#[test]
fn calls_of_a_deeply_bound_library_are_counted() {
    let plugin = Program::new("library/plugin.c").shared().build();
    let load = "import ctypes, os, sys; ctypes.CDLL(sys.argv[1], os.RTLD_DEEPBIND)";
    let job = Traced::command("/usr/bin/python3").args(["-c", load]).arg(plugin).run();
    assert_eq!(written(&job, &[]), [format!("plugin.dat {}", job.size("plugin.dat"))]);
    assert_eq!(job.fact_codes(iotrace_logfmt::topic::BLIND_SPOT), [].into());
}

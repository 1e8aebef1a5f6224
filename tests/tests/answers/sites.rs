//! Call sites, on optimised programs whose sources mark the line that uses each file.

use std::path::{Path, PathBuf};
use std::{env, fs};

use iotrace_logfmt::Log;
use iotrace_tests::{Job, Program, Sandbox, Stack, Traced, cli_path, repository};
use serde_json::Value;

const OPTIMISED: [&str; 3] = ["-O2", "-g", "-fomit-frame-pointer"];
const SHARED_FILES: [&str; 3] = ["most.dat", "some.dat", "few.dat"];

fn source(name: &str) -> PathBuf {
    repository().join("tests/programs/sites").join(name)
}

fn marked_line(source: &Path, file: &str) -> usize {
    let mark = format!("site: {file}");
    fs::read_to_string(source).unwrap().lines().position(|line| line.contains(&mark)).unwrap() + 1
}

fn sites(job: &Sandbox, filters: &[&str]) -> Vec<Value> {
    let logs = job.log_dir();
    let args = [&["summary", "--by", "site", "--json", logs.to_str().unwrap()], filters].concat();
    job.cli(args).succeeds().json().as_array().unwrap().clone()
}

#[track_caller]
fn assert_is_marked(site: &Value, name: &str, file: &str) {
    assert_eq!(
        (site["file"].as_str(), site["line"].as_u64()),
        (source(name).to_str(), Some(marked_line(&source(name), file) as u64)),
        "{site}"
    );
}

/// The marked line is among the sites of the calls on `file`. Returns its function.
#[track_caller]
fn function_of(job: &Sandbox, name: &str, file: &str) -> String {
    let all = sites(job, &["--path", file]);
    // A lone open may have taken longer than all the rest.
    let site = all.iter().find(|site| site["line"] == marked_line(&source(name), file));
    let site = site.unwrap_or_else(|| panic!("{all:#?}"));
    assert_is_marked(site, name, file);
    site["function"].as_str().unwrap().into()
}

fn optimised(name: &str) -> Traced {
    Traced::program(source(name)).flags(OPTIMISED)
}

/// The counters tell each line's true share, however busy the machine was.
fn assert_shares_are_true(job: &Job) {
    let nanos = SHARED_FILES.map(|file| job.file(file).get("POSIX_F_WRITE_TIME") as f64);
    let all = sites(job, &[]);
    for (file, own) in SHARED_FILES.into_iter().zip(nanos) {
        let site = all.iter().find(|site| site["line"] == marked_line(&source("shares.c"), file)).unwrap();
        let (share, truth) = (site["share"].as_f64().unwrap(), own / nanos.iter().sum::<f64>());
        assert!((share - truth).abs() < 0.05, "{file} has {share}, and took {truth}");
        assert!(
            site["path"].as_str().unwrap().ends_with(file) && site["operation"] == "POSIX write",
            "{site}"
        );
    }
}

#[test]
fn three_sites_get_their_shares_and_an_inlined_function_its_own_line() {
    let job = optimised("shares.c").run();
    assert_shares_are_true(&job);
    assert_eq!(function_of(&job, "shares.c", "most.dat"), "save_field");

    let folded = job.cli(["export", "--to", "folded", "--path", "most.dat"]).succeeds().stdout;
    let (stack, micros) =
        folded.lines().find(|line| line.contains("write")).unwrap().rsplit_once(' ').unwrap();
    let functions = Vec::from_iter(stack.split(';').map(|frame| frame.split(" (").next().unwrap()));
    assert_eq!(functions, ["shares", "main", "save_step", "save_field", "POSIX write"]);
    let ratio =
        micros.parse::<f64>().unwrap() * 1000.0 / job.file("most.dat").get("POSIX_F_WRITE_TIME") as f64;
    assert!((0.85..1.15).contains(&ratio), "{ratio}");
}

#[test]
fn ranks_stacks_are_merged_and_stored_with_their_lines() {
    let job = optimised("shares.c").flags(["-DWITH_MPI"]).mpi(&Stack::mpich(), 2).through_run().run();
    assert_shares_are_true(&job);
    let log = Log::open(&job.log_path()).unwrap();
    let [first, second] = &log.runs[0].processes[..] else { panic!("{:?}", log.runs[0].processes) };
    assert!(second.stacks.stacks.is_empty());
    let sources = first.stacks.frames.iter().flat_map(|frame| &frame.sources);
    assert_eq!(sources.filter(|source| source.function == "save_field".into()).count(), 1);
}

#[test]
fn a_finding_names_the_line_in_cxx_fortran_and_rust() {
    let sandbox = Sandbox::new();
    let rustc = Path::new(env!("CARGO")).with_file_name("rustc");
    sandbox.tool(rustc, ["-O", "-g", source("unbuffered.rs").to_str().unwrap()]).succeeds();
    for (traced, name, function) in [
        (optimised("stream.cpp"), "stream.cpp", "solver::Log::note(int)"),
        (optimised("unit.f90"), "unit.f90", "output::dump"),
        (Traced::command(sandbox.path("unbuffered")), "unbuffered.rs", "unbuffered::main"),
    ] {
        let job = traced.run();
        let diagnosis = job.cli(["diagnose", "--json"]).succeeds().json();
        let site = &diagnosis["findings"][0]["sites"][0];
        assert_is_marked(site, name, "out.dat");
        assert_eq!(site["function"], function);
        let shown = format!("{name}:{} in {function}", site["line"]);
        for command in ["diagnose", "summary"] {
            assert!(job.cli([command]).succeeds().stdout.contains(&shown), "{command} lacks {shown}");
        }
    }
}

/// `scripts/stacks` runs this with other versions.
#[test]
fn python_gives_the_scripts_line() {
    let python = env::var_os("IOTRACE_TEST_PYTHON").unwrap_or("/usr/bin/python3".into());
    let job = Traced::command(python).arg(source("script.py")).run();
    for (file, function) in [
        ("method.dat", "保存"),
        ("generator.dat", "chunks"),
        ("thread.dat", "in_thread"),
        ("library.dat", "<module>"),
    ] {
        assert!(function_of(&job, "script.py", file).ends_with(function), "{file}");
    }
    assert!(
        sites(&job, &["--path", "far.dat"])
            .iter()
            .any(|site| site["file"] == "far.py" && site["line"] == 1000)
    );
}

#[test]
fn the_line_is_not_h5pys_or_numpys() {
    let job = Traced::command("/usr/bin/python3").arg(source("arrays.py")).run();
    for file in ["out.h5", "out.npy"] {
        assert_eq!(function_of(&job, "arrays.py", file), "<module>");
    }
}

#[test]
fn a_stripped_program_gives_object_and_offset_and_its_debug_file_the_line() {
    let (sandbox, built) = (Sandbox::new(), Program::new(source("stream.cpp")).flags(OPTIMISED).build());
    let split =
        "objcopy --only-keep-debug \"$0\" app.debug && objcopy -S --add-gnu-debuglink=app.debug \"$0\" app";
    sandbox.tool("sh", ["-c", split, built.to_str().unwrap()]).succeeds();
    let job = Traced::command(sandbox.path("app")).inside(&sandbox).run();
    function_of(&job, "stream.cpp", "out.dat");

    fs::remove_file(sandbox.path("app.debug")).unwrap();
    let site = sites(&job, &[]).into_iter().find(|site| site["operation"] == "POSIX write").unwrap();
    assert_eq!(site["object"].as_str(), sandbox.path("app").to_str());
    assert!(site["file"].is_null() && site["line"].is_null() && site["function"].is_null(), "{site}");
    let offset = format!("{:#x}", site["offset"].as_u64().unwrap());
    let lines = sandbox.tool("addr2line", ["-i", "-e", built.to_str().unwrap(), &offset]).succeeds().stdout;
    assert!(
        lines.contains(&format!("stream.cpp:{}", marked_line(&source("stream.cpp"), "out.dat"))),
        "{lines}"
    );
}

#[test]
fn after_run_the_log_needs_no_binary() {
    let built = Program::new(source("stream.cpp")).flags(OPTIMISED).build();
    let run = format!("{} run -q -o \"$IOTRACE_LOGDIR/job.iotrace\" -- ./app", cli_path().display());
    for launcher in ["", "mpirun.mpich -np 2"] {
        let line = format!("cp {} app && {launcher} {run} && rm app", built.display());
        function_of(&Traced::shell(line).bare().run(), "stream.cpp", "out.dat");
    }
}

#[test]
fn a_program_that_was_rebuilt_gives_no_wrong_line() {
    for link in ["-Wl,--build-id", "-Wl,--build-id=none"] {
        let build = |name| Program::new(source(name)).flags(OPTIMISED).flags([link]).build();
        let sandbox = Sandbox::new();
        sandbox.tool("cp", [build("stream.cpp"), "app".into()]).succeeds();
        let job = Traced::command(sandbox.path("app")).inside(&sandbox).run();
        function_of(&job, "stream.cpp", "out.dat");
        sandbox.tool("cp", [build("shares.c"), "app".into()]).succeeds();
        let all = sites(&job, &[]);
        assert!(!all.is_empty() && all.iter().all(|site| site["line"].is_null()), "{all:?}");
    }
}

#[test]
fn a_plugin_in_the_place_of_an_unloaded_one_gets_its_own_sites() {
    let plugin =
        |name| Program::new(source("plugins.c")).shared().flags([format!("-DNAME=\"{name}\"")]).build();
    let job = Traced::program(source("plugins.c")).flags(["-ldl"]).args(["one", "two"].map(plugin)).run();
    for name in ["one", "two"] {
        let site = &sites(&job, &["--path", &format!("{name}.dat")])[0];
        assert_eq!(
            (site["object"].as_str(), site["function"].as_str()),
            (plugin(name).to_str(), Some("run"))
        );
    }
}

#[test]
fn sites_follow_a_rename_and_outlive_a_kill() {
    let built = Program::new(source("stream.cpp")).flags(OPTIMISED).build();
    let job = Traced::shell(format!("{} && mv out.dat final.dat", built.display())).run();
    assert!(
        sites(&job, &["--path", "final.dat"]).iter().any(|site| site["function"] == "solver::Log::note(int)")
    );

    let script = "import os\nfor _ in range(9999): open('a.dat', 'a')\nos.kill(os.getpid(), 9)";
    let job = Traced::command("/usr/bin/python3").args(["-c", script]).run_to_any_end().recovered();
    assert_eq!(sites(&job, &["--path", "a.dat"])[0]["line"], 2);
}

#[test]
fn a_python_that_is_unloaded_unseen_is_not_called_again() {
    let job = Traced::program(source("unloads-python.c")).flags(["-ldl"]).run();
    assert_eq!(sites(&job, &["--path", "before.dat"])[0]["file"], "<string>");
    assert_eq!(sites(&job, &["--path", "after.dat"])[0]["function"], "main");
}

#[test]
fn a_program_that_the_loader_was_given_keeps_its_lines() {
    let built = Program::new(source("stream.cpp")).flags(OPTIMISED).build();
    function_of(&Traced::command("ld.so").arg(built).run(), "stream.cpp", "out.dat");
}

#[test]
fn stacks_can_be_turned_off() {
    let job = optimised("stream.cpp").env("IOTRACE_STACKS", "0").run();
    assert_eq!(
        job.cli(["diagnose", "--json"]).succeeds().json()["findings"][0]["sites"],
        serde_json::json!([])
    );
    assert!(job.cli(["summary", "--by", "site"]).succeeds().stderr.contains("IOTRACE_STACKS=0"));
    assert!(job.cli(["export", "--to", "folded"]).exits(2).stderr.contains("the log has no stacks"));
}

//! The same job passes, however and wherever it is started.

use iotrace_tests::{Job, Program, Sandbox, Traced, venv_program};

use crate::support::{Project, WRITE_OUT, assert_has, work};

/// Not merely passes: the two runs leave the very same baseline, which is returned.
#[track_caller]
fn same_baseline(one: Job, other: Job) -> String {
    let (project, second) = (Project::learning(&[one]), Project::learning(std::slice::from_ref(&other)));
    assert_eq!(project.text(), second.text());
    project.verdict(&other, 0);
    project.text()
}

#[test]
fn numbers_pids_and_temporary_names_fold() {
    let run = |step: u32| {
        let series = [format!("write ckpt_{step:04}.h5 9 100"), format!("write ckpt_{}.h5 9 100", step + 1)];
        let random =
            ["mkstemp workXXXXXX 9 100", "mkstemp a-XXXXXX.dat 9 100", "mkdtemp ../tmp/XXXXXX 9 100"];
        work(&["write pid.%d.out 9 100", "mkdtemp stage.XXXXXX 9 100"]).args(series).args(random).run()
    };
    let text = same_baseline(run(1), run(700));
    for name in ["ckpt_*.h5", "pid.*.out", "work*", "a-*.dat", "**/part.dat", "stage.*/part.dat"] {
        assert_has(&text, &format!("[file.\"{name}\".posix]"));
    }
}

#[test]
fn temporary_names_of_the_shell_and_python_fold() {
    let shell =
        Traced::shell("name=$(mktemp sorted.XXXXXXXX) && seq 5000 | dd of=$name bs=1k iflag=fullblock");
    assert_has(&same_baseline(shell.clone().run(), shell.run()), "\"sorted.*\"");

    let script = "import tempfile\n\
        with tempfile.NamedTemporaryFile(prefix='spill', suffix='.npy', dir='.') as file: file.write(b'x' * 99999)\n\
        with tempfile.TemporaryDirectory(prefix='stage-', dir='.') as folder: open(folder + '/a', 'w').write('x')";
    let python = Traced::command(venv_program("python")).args(["-c", script]);
    let project = Project::learning(&[python.clone().run()]);
    project.verdict(&python.run(), 0);
    assert_has(&project.text(), "\"*.npy\"");
    assert_has(&project.text(), "\"stage-*/a\"");
}

#[test]
fn input_elsewhere_may_lie_in_any_folder() {
    let run = |folder: &str| {
        let home = Sandbox::new();
        let input = home.write(format!("{folder}/mesh.dat"), [0; 9000]);
        work(&[&format!("read {} 10 9000", input.display())]).run()
    };
    assert_has(&same_baseline(run("ada/data"), run("ci")), "[file.\"**/mesh.dat\".posix]");
}

#[test]
fn a_link_may_lead_to_the_working_directory() {
    let folder = Sandbox::new();
    std::os::unix::fs::symlink("work", folder.path("../link")).unwrap();
    let through_link =
        format!("write {} 100 131072", folder.work_dir().with_file_name("link/out.dat").display());
    Project::of(&[WRITE_OUT]).verdict(&work(&[&through_link]).inside(&folder).run(), 0);
}

#[test]
fn small_settings_elsewhere_may_come_and_go() {
    let home = Sandbox::new();
    let read_settings = format!("read {} 1 20", home.write("toolrc", [0; 20]).display());
    Project::of(&[WRITE_OUT, &read_settings]).verdict_on(&[WRITE_OUT], 0);
    Project::of(&[WRITE_OUT]).verdict_on(&[WRITE_OUT, &read_settings], 0);
}

#[test]
fn standard_streams_do_not_count_wherever_they_go() {
    let steps = [WRITE_OUT, "fwrite - 500 80"];
    let start = "exec env LD_PRELOAD=\"$LIBRARY\" \"$@\" > job.log 2>&1";
    let redirected = Traced::shell(start).arg("sh").arg(Program::new("gate/work.c").build()).args(steps);
    let redirected = redirected.bare().env("LIBRARY", iotrace_tests::library_path()).run();
    assert_eq!(redirected.file("job.log").get("STDIO_WRITES"), 500);
    same_baseline(work(&steps).run(), redirected);
}

#[test]
fn search_paths_may_differ() {
    let probing = work(&[WRITE_OUT, "stat missing/a 400", "stat ../other 400", "stat .. 30"]).run();
    Project::of(&[WRITE_OUT]).verdict(&probing, 0);
    Project::learning(&[probing]).verdict_on(&[WRITE_OUT], 0);
}

#[test]
fn python_code_and_its_caches_do_not_count() {
    let folder = Sandbox::new();
    folder.write("helper.py", "SIZE = 50000\n");
    folder.write("job", "import helper, json\nopen('out.dat', 'w').write('x' * helper.SIZE)\n");
    let run = |python: Traced| {
        let logs = Sandbox::new();
        python.arg("job").inside(&folder).env("IOTRACE_LOGDIR", logs.log_dir()).run();
        Traced::command("true").bare().inside(&logs).run()
    };
    let cold = run(Traced::command(venv_program("python")).env_remove("PYTHONDONTWRITEBYTECODE"));
    assert!(folder.path("__pycache__").exists());
    let project = Project::learning(&[cold]);
    project.verdict(&run(Traced::command(venv_program("python"))), 0);
    folder.write("job", folder.read("job") + &"# A long comment.\n".repeat(9000));
    let other = Traced::command("python3").env("PYTHONPYCACHEPREFIX", folder.path("cache"));
    project.verdict(&run(other.env_remove("PYTHONDONTWRITEBYTECODE")), 0);
}

#[test]
fn several_logs_teach_the_tolerances() {
    let runs = [&["write out.dat 100 1000", "write retry.dat 50 1000"][..], &["write out.dat 140 1000"]];
    let project = Project::learning(&runs.map(|steps| work(steps).run()));
    assert_has(&project.text(), "writes = [100, 140]");
    assert_has(&project.text(), "[file.\"retry.dat\".posix]\noptional = true");
    project.verdict_on(&["write out.dat 180 1000"], 0);
    project.verdict_on(&["write out.dat 181 1000"], 1).assert_regressed("out.dat POSIX writes 140 181");
}

/// `runs` of the line pass against a baseline of one more, recorded with no option.
#[track_caller]
fn assert_always_passes(line: &str, runs: usize) {
    let traced = Traced::shell(line).env("GIT_CONFIG_GLOBAL", "/dev/null").through_run_with(["-q"]);
    let project = Project::learning(&[traced.clone().run()]);
    (0..runs).for_each(|_| _ = project.check(&traced.clone().run(), &[]).succeeds());
}

#[test]
fn children_may_be_dismissed_by_a_signal() {
    let pool = "import multiprocessing, pathlib\n\
        def write(name): pathlib.Path(f\"part{name}\").write_bytes(bytes(100000))\n\
        with multiprocessing.Pool(4) as pool: pool.map(write, range(40))";
    assert_always_passes(&format!("/usr/bin/python3 -c '{pool}'"), 5);
    assert_always_passes("seq 300000 > in; cat in | head -1 > out", 5);
}

#[test]
fn git_passes_despite_its_temporary_names() {
    let commit = "git -c user.name=test -c user.email=test@example.org commit -qm $$";
    assert_always_passes(
        &format!("git init -q .; seq 99999 > a; echo > b; git add .; {commit}; git gc -q"),
        20,
    );
}

#[test]
fn rsync_passes_despite_its_temporary_names() {
    assert_always_passes(
        "mkdir from; seq 99999 > from/numbers; seq 999 > from/few.txt; rsync -a from/ to",
        20,
    );
}

#[test]
fn rustc_passes_despite_its_temporary_names() {
    assert_always_passes("echo 'fn main() {}' > app.rs; rustc app.rs", 20);
}

#[test]
fn make_passes_despite_its_compilers_temporary_names() {
    let sources = "echo 'int main() {}' > app.c; echo 'int one;' > one.c; echo 'app: app.o one.o' > Makefile";
    assert_always_passes(&format!("{sources}; make -s -j2"), 20);
}

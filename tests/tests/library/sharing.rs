//! On a machine with other users, state and logs are private, and nothing that they plant is used.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use iotrace_tests::{Traced, library_path};

use crate::writer::{assert_fully_traced, writer_after};

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o7777
}

#[test]
fn state_and_logs_are_private_whatever_the_umask() {
    let script = r#"umask 0; rmdir ../state; LD_PRELOAD="$0" exec sh -c 'echo > a; cp a b; kill -KILL $$'"#;
    let job = Traced::shell(script).arg(library_path()).bare().run_to_any_end();
    let state = job.spooled_paths();
    assert_eq!(
        (state.len(), mode(&job.state_dir())),
        (3, 0o700),
        "a leader, its state and a part: {state:?}"
    );
    for file in state {
        assert_eq!([mode(&file), mode(file.parent().unwrap())], [0o600, 0o700], "{}", file.display());
    }
    assert_eq!(mode(&job.recovered().log_path()), 0o600);

    let job = writer_after("umask 0").run();
    assert_fully_traced(&job);
    assert_eq!(mode(&job.log_path()), 0o600);
}

#[test]
fn a_site_can_open_logs_to_a_group() {
    let job = writer_after("umask 077").env("IOTRACE_LOGMODE", "0640").run();
    assert_fully_traced(&job);
    assert_eq!(mode(&job.log_path()), 0o640);
}

#[test]
fn secrets_in_a_command_line_are_stored_nowhere() {
    let words = ["--password=hunter2", "--api-key", "hunter2", "TOKEN=hunter2", "https://me:hunter2@host/x"];
    let killed = Traced::shell("echo > out.dat; kill -KILL $$").arg("sh").args(words);
    let job = killed.clone().run_to_any_end();
    job.tool("grep", ["-rq", "password", "../state"]).succeeds();
    job.tool("grep", ["-rq", "hunter2", "../state"]).exits(1);
    for job in [job.recovered(), killed.through_run().run_to_any_end()] {
        let shown = job.cli(["parse"]).succeeds().stdout + &job.outcome.stderr;
        assert!(shown.contains("https://***@host/x") && !shown.contains("hunter2"), "{shown}");
    }
}

#[test]
fn a_link_in_place_of_the_log_is_not_followed() {
    let setup = "echo mine > precious; ln -s ../work/precious ../logs/job.iotrace";
    let job = writer_after(setup).env("IOTRACE_LOGFILE", "../logs/job.iotrace").run();
    assert_eq!(job.read("precious"), "mine\n");
}

mod as_root {
    use iotrace_tests::{Program, Sandbox, Traced, library_path};

    use crate::writer::{assert_fully_traced, writer_among_own_mounts};

    /// The default state folder is on a `/dev/shm` of the test's own. A folder whose time of
    /// modification is still 0 afterwards has never held a file of ours.
    #[test]
    #[ignore = "needs root"]
    fn a_planted_state_folder_is_not_used() {
        let find_name = r#"sh -c 'LD_PRELOAD=$LIBRARY IOTRACE_LOGDIR=other $WRITER 1' > /dev/null"#;
        for plant in [
            "mkdir trap; ln -s $PWD/trap $name",
            "mkdir -m 700 $name; chown nobody $name",
            "mkdir -m 777 $name",
        ] {
            let setup = format!(
                "mount -t tmpfs none /dev/shm; unset IOTRACE_STATEDIR XDG_RUNTIME_DIR; {find_name}
                name=$(ls -d /dev/shm/*); rm -r $name; {plant}; touch -d @0 $name/"
            );
            let job = writer_among_own_mounts(&setup, "stat -c %Y $name/ > modified").run();
            assert_fully_traced(&job);
            assert_eq!(job.read("modified"), "0\n", "after {plant}");
        }
    }

    #[test]
    #[ignore = "needs root"]
    fn a_set_id_program_ignores_every_setting() {
        let folder = library_path().with_file_name("").display().to_string();
        let link = [format!("-L{folder}"), format!("-Wl,-rpath,{folder}"), "-liotrace".into()];
        let sandbox = Sandbox::new();
        std::fs::copy(Program::new("library/writer.c").flags(link).build(), sandbox.path("writer")).unwrap();
        let run = |line: &str| Traced::shell(line).bare().inside(&sandbox).run();

        let job = run("chgrp nogroup writer; chmod g+s writer; IOTRACE_LOGFILE=chosen.iotrace ./writer 1");
        assert!(job.log_paths().is_empty() && !job.path("chosen.iotrace").exists());
        assert_eq!(run("chmod g-s writer; ./writer 1").file("*.dat").get("POSIX_BYTES_WRITTEN"), 20);
    }
}

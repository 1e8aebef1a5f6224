//! On a machine with other users, state and logs are private, and nothing that they plant is used.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use iotrace_tests::Traced;

use crate::writer::{assert_fully_traced, writer_after};

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o7777
}

#[test]
fn state_and_logs_are_private_whatever_the_umask() {
    let job =
        Traced::shell("umask 0; rm -r ../state; sh -c 'echo > out.dat; kill -KILL $$'").run_to_any_end();
    let state = job.state_paths();
    assert!(!state.is_empty());
    for file in state {
        assert_eq!([mode(&file), mode(file.parent().unwrap())], [0o600, 0o700], "{}", file.display());
    }
    let job = job.recovered();
    assert!(job.log_paths().iter().all(|log| mode(log) == 0o600));

    let job = writer_after("umask 0").run();
    assert_fully_traced(&job);
    assert!(job.log_paths().iter().all(|log| mode(log) == 0o600));
}

#[test]
fn a_site_can_open_logs_to_a_group() {
    let job = writer_after("umask 077").env("IOTRACE_LOGMODE", "0640").run();
    assert_fully_traced(&job);
    assert!(job.log_paths().iter().all(|log| mode(log) == 0o640));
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
    fn a_child_that_becomes_another_user_keeps_state_in_that_users_folder() {
        let program = Program::new("library/other-user.c").build();
        let script = r#"mount -t tmpfs none /dev/shm; unset IOTRACE_STATEDIR
            IOTRACE_LOGDIR=/dev/shm LD_PRELOAD="$0" "$1"; ls -d /dev/shm/iotrace-65534"#;
        let shell = Traced::command("unshare").bare().args(["--mount", "sh", "-ec", script]);
        assert_eq!(shell.arg(library_path()).arg(program).run().outcome.stderr, "");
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

//! A job loses no counts when it changes its user, its root folder or its pid namespace.

mod as_root {
    use iotrace_logfmt::topic;
    use iotrace_tests::{Job, Program, Traced, cli_path, library_path};

    /// Runs a command with the default state folders, on a `/dev/shm` of its own: from a traced script, and through
    /// `iotrace run`. Each prints what it leaves there.
    fn both_ways(command: &str) -> [Job; 2] {
        [r#"LD_PRELOAD="$LIBRARY" sh -ec "$0; true""#, r#""$IOTRACE" run -q -- sh -ec "exec $0""#].map(
            |start| {
                let script = format!(
                    "mount -t tmpfs none /dev/shm; unset IOTRACE_STATEDIR; {start}; find /dev/shm ! -type d"
                );
                let shell =
                    Traced::command("unshare").args(["--mount", "sh", "-ec", &script, command]).bare();
                let program = Program::new("library/jailed.c").build();
                shell.envs([("LIBRARY", library_path()), ("IOTRACE", cli_path()), ("JAILED", program)]).run()
            },
        )
    }

    #[track_caller]
    fn assert_all_counted(command: &str) {
        for job in both_ways(command) {
            assert_eq!(job.file("*.dat").get("POSIX_BYTES_WRITTEN"), 110, "{command}\n{}", job.outcome);
            assert_eq!(job.log_paths().len(), 1, "{command}");
            assert_eq!([job.outcome.stdout.as_str(), &job.outcome.stderr], ["", ""], "{command}");
            assert!(job.fact_codes(topic::INCOMPLETE).is_empty(), "{command}");
        }
    }

    #[test]
    #[ignore = "needs root"]
    fn another_user() {
        for words in ["setuid", "setuid child", "setuid kill"] {
            assert_all_counted(&format!("$JAILED {words}"));
        }
    }

    #[test]
    #[ignore = "needs root"]
    fn another_root_folder() {
        for words in ["chroot", "chroot child", "chroot-exec"] {
            assert_all_counted(&format!("$JAILED {words}"));
        }
    }

    #[test]
    #[ignore = "needs root"]
    fn another_pid_namespace() {
        assert_all_counted("$JAILED pid-namespace");
        assert_all_counted("$JAILED pid-namespace kill");
        assert_all_counted("unshare --pid --fork --mount-proc $JAILED kill");
    }

    #[test]
    #[ignore = "needs root"]
    fn what_cannot_leave_a_chroot_is_said_to_be_missing() {
        for job in both_ways("$JAILED chroot kill") {
            assert_eq!(job.file("*.dat").get("POSIX_BYTES_WRITTEN"), 100);
            assert!(job.fact_codes(topic::INCOMPLETE).contains("chroot"));
        }
    }
}

//! What a job writes is its data, even in the system's folders.

use iotrace_tests::{Sandbox, Traced};

#[test]
fn scratch_space_in_system_folders_is_tracked() {
    for parent in ["/var/tmp", "/dev/shm"] {
        let folder = tempfile::tempdir_in(parent).unwrap();
        let job = Traced::shell("printf 123 > $0/out.dat; cat $0/out.dat").arg(folder.path()).run();
        let moved =
            ["POSIX_BYTES_WRITTEN", "POSIX_BYTES_READ"].map(|counter| job.file("out.dat").get(counter));
        assert_eq!(moved, [3, 3], "{parent}");
    }
}

#[test]
fn shared_memory_is_not() {
    let talk = "from multiprocessing import Lock, shared_memory\n\
        memory = shared_memory.SharedMemory(create=True, size=4096); Lock(); memory.unlink(); open('out.dat', 'w')";
    let job = Traced::command("/usr/bin/python3").args(["-c", talk]).run();
    let names = job.file("*").by_name("POSIX_OPENS");
    assert!(
        names.contains_key(&job.path("out.dat")) && !names.keys().any(|name| name.starts_with("/dev")),
        "{names:?}"
    );
}

mod as_root {
    use super::*;

    #[test]
    #[ignore = "needs root"]
    fn files_that_are_written_under_usr_opt_and_var_are_tracked_and_the_systems_own_are_not() {
        let sandbox = Sandbox::new();
        let line = "for folder in /usr/local /opt /var/lib; do mount -t tmpfs none $folder; echo > $folder/settings; done; \
            LD_PRELOAD=$0 exec sh -c 'for folder in /usr/local /opt /var/lib; do cat $folder/settings; printf 12 > $folder/out.dat; done'";
        let job = Traced::command("unshare")
            .args(["--mount", "sh", "-ec", line])
            .arg(iotrace_tests::library_path());
        let job = job.bare().inside(&sandbox).run();
        let expected =
            ["/opt/out.dat", "/usr/local/out.dat", "/var/lib/out.dat"].map(|name| (name.into(), 2));
        assert_eq!(job.file("out.dat").by_name("POSIX_BYTES_WRITTEN"), expected.into());
        assert_eq!(job.file("settings").by_name("POSIX_OPENS"), [].into());
    }
}

//! A folder that behaves as a networked file system does, served by `tests/programs/library/mockfs.c`.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;

use crate::process::{Process, TIME_LIMIT, wait_until};
use crate::program::Program;

/// A FUSE mount, which needs root. Dropping it unmounts, so declare it after the sandbox that holds it.
pub struct MockMount {
    /// Unmounts when it is told to end.
    _server: Process,
}

impl MockMount {
    /// Makes both folders, and shows the files of `backing` at `mount`. `mockfs.c` lists the settings.
    #[track_caller]
    pub fn new(backing: &Path, mount: &Path, settings: &[(&str, &str)]) -> Self {
        Self::of_type("mockfs", backing, mount, settings)
    }

    /// The same, listed as Lustre.
    #[track_caller]
    pub fn lustre(backing: &Path, mount: &Path, settings: &[(&str, &str)]) -> Self {
        Self::of_type("lustre", backing, mount, settings)
    }

    #[track_caller]
    fn of_type(name: &str, backing: &Path, mount: &Path, settings: &[(&str, &str)]) -> Self {
        for folder in [backing, mount] {
            fs::create_dir_all(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
        }
        let device = || fs::metadata(mount).map(|status| status.dev()).ok();
        let unmounted = device();

        let mut command = Command::new(Program::new("library/mockfs.c").flags(["-lfuse3"]).build());
        command
            .args([backing, mount])
            .args(["-f", "-o", &format!("subtype={name}")])
            .envs(settings.iter().copied());
        let server = Process::start(command);
        wait_until("the mock is mounted", || server.has_exited() || device() != unmounted);
        assert!(!server.has_exited(), "cannot mount the mock\n{}", server.finish(TIME_LIMIT));
        Self { _server: server }
    }
}

#[cfg(test)]
mod as_root {
    use std::io::Write;

    use rustix::fs::{CWD, RenameFlags, renameat_with};
    use rustix::io::Errno;

    use super::*;
    use crate::Sandbox;

    #[test]
    #[ignore = "needs root"]
    fn the_mock_fails_as_it_is_told_to_and_is_gone_afterwards() {
        let sandbox = Sandbox::new();
        let settings = [("QUOTA", "1"), ("NO_RENAME_FLAGS", "1"), ("NO_LINKS", "1")];
        let mount = MockMount::new(&sandbox.path("backing"), &sandbox.path("mount"), &settings);
        let [old, new] = ["mount/old", "mount/new"].map(|name| sandbox.path(name));
        let errno = |result: std::io::Result<()>| Errno::from_io_error(&result.unwrap_err());

        let mut file = fs::File::create(&old).unwrap();
        file.write_all(b"lost").unwrap();
        assert_eq!(errno(file.sync_all()), Some(Errno::DQUOT));
        drop(file);
        assert_eq!(errno(fs::hard_link(&old, &new)), Some(Errno::PERM));
        assert_eq!(renameat_with(CWD, &old, CWD, &new, RenameFlags::NOREPLACE), Err(Errno::INVAL));
        fs::rename(&old, &new).unwrap();

        drop(mount);
        assert_eq!(sandbox.size("backing/new"), 0);
        assert_eq!(fs::read_dir(sandbox.path("mount")).unwrap().count(), 0);
    }
}

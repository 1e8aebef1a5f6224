//! What the docs take for granted: a program, some logs, and a site's folders.

use std::fs::Permissions;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::{env, fs};

use iotrace_tests::{Outcome, Program, Sandbox, Stack, Traced, cli_path, repository, venv_program};

/// The log whose output the docs show.
pub(crate) const FIXTURE: &[u8] = include_bytes!("../../fixtures/log-v1.iotrace");
/// The source of `./app`.
const APP: &str = "tests/programs/gate/weak.c";
/// The absolute paths in the docs. They are moved into the sandbox.
const SITE_FOLDERS: [&str; 3] = ["/opt/iotrace", "/scratch", "/shared"];

/// What is made once, for all pages.
pub(crate) struct Props(Sandbox);

impl Props {
    pub(crate) fn make() -> Self {
        let (props, stack) = (Sandbox::new(), Stack::open_mpi());
        fs::copy(Program::new(repository().join(APP)).mpi(&stack).build(), props.path("app")).unwrap();
        props.write("job.iotrace", FIXTURE);
        for ranks in [1, 2, 8] {
            let run = Traced::command("./app").through_run_with(["-o", &format!("np{ranks}.iotrace")]);
            run.mpi(&stack, ranks).inside(&props).run();
        }
        props.cli(["install", "--prefix", "opt/iotrace"]).succeeds();
        Self(props)
    }

    pub(crate) fn set(&self) -> Stage {
        let stage = Sandbox::new();
        let link = |name: &str, to: PathBuf| {
            fs::create_dir_all(stage.path(name).with_file_name("")).unwrap();
            symlink(to, stage.path(name)).unwrap();
        };
        link("app.c", repository().join(APP));
        link("examples", repository().join("examples"));
        link("tests/corpus", repository().join("tests/corpus"));
        link("target/release", cli_path().with_file_name(""));
        let python = format!("#!/bin/sh\nexec '{}' -B \"$@\"\n", venv_program("python").display());
        fs::set_permissions(stage.write("bin/python", python), Permissions::from_mode(0o755)).unwrap();
        link("opt", self.0.path("opt"));
        fs::copy(self.0.path("app"), stage.path("app")).unwrap();
        for (name, original) in [
            ("job", "job"),
            ("old", "np1"),
            ("new", "np2"),
            ("np1", "np1"),
            ("np2", "np2"),
            ("np8", "np8"),
            ("shared/iotrace/2026/job", "job"),
        ] {
            let log = fs::read(self.0.path(format!("{original}.iotrace"))).unwrap();
            stage.write(format!("{name}.iotrace"), log);
        }
        Stage(stage)
    }
}

/// The folder in which one page's commands run.
pub(crate) struct Stage(Sandbox);

impl Stage {
    pub(crate) fn shell(&self, text: &str) -> Outcome {
        let home = self.0.work_dir().display().to_string();
        let text = SITE_FOLDERS
            .iter()
            .fold(text.to_owned(), |text, folder| text.replace(folder, &format!("{home}{folder}")));
        let shell = Traced::command("bash").args(["-e", "-o", "pipefail", "-c", &text]).bare();
        let shell = shell
            .envs(Stack::open_mpi().environment())
            .env("BASH_ENV", repository().join("scripts/mpi.sh"))
            .env("PATH", format!("{home}/opt/iotrace/bin:{home}/bin:{}", env::var("PATH").unwrap()))
            .env("PYTHONPATH", repository().join("python"))
            .env("CPATH", repository().join("tests/include"))
            .envs([("HOME", &home[..]), ("TZ", "UTC"), ("GITHUB_STEP_SUMMARY", "summary.md")])
            .env_remove("XDG_CACHE_HOME")
            .env_remove("IOTRACE_LOGDIR");
        shell.inside(&self.0).run_to_any_end().outcome
    }
}

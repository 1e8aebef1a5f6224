//! Starts `tests/programs/slurm/cluster`, set up as a site would, and runs its users' commands.

use std::env;
use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{PermissionsExt, chown};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use iotrace_tests::{Outcome, Program, Sandbox, Stack, cli_path, repository};

/// The group of the user `collector`, which may read all logs.
pub(super) const COLLECTORS: u32 = 5004;
const KEEP: &str = "IOTRACE_TEST_KEEP";

/// It ends with this process, whose end closes the script's input.
pub(super) static CLUSTER: LazyLock<Cluster> = LazyLock::new(Cluster::start);

pub(super) struct Cluster {
    folder: PathBuf,
    unshare: Child,
}

impl Cluster {
    fn start() -> Self {
        let folder = tempfile::Builder::new().prefix("iotrace-slurm-").tempdir().unwrap().keep();
        let prefix = folder.join("iotrace");
        install(&folder, &prefix);

        let hooks = [("Prolog", "prolog"), ("TaskProlog", "task-prolog"), ("Epilog", "epilog")];
        let mut unshare = Command::new("unshare")
            .current_dir("/")
            .env_clear()
            .env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin")
            .envs(env::var_os(KEEP).map(|value| (KEEP, value)))
            .args(["--fork", "--pid", "--mount-proc", "--net", "--uts"])
            .args([&repository().join("tests/programs/slurm/cluster"), &folder])
            .args(hooks.map(|(key, name)| format!("{key}={}/share/iotrace/slurm/{name}", prefix.display())))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let first_line = BufReader::new(unshare.stdout.as_mut().unwrap()).lines().next();
        assert_eq!(first_line.transpose().unwrap().as_deref(), Some("ready"), "Slurm did not start");
        Self { folder, unshare }
    }

    /// `logs` is the site's folder, `home/USER` a user's, and `shm/HOST` a host's `/dev/shm`.
    pub(super) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.join(name)
    }

    /// Runs a shell line on the login host, which has no preload, whatever its exit status.
    #[track_caller]
    pub(super) fn shell(&self, user: &str, folder: &Path, line: &str) -> Outcome {
        let (pid, top) = (self.unshare.id(), self.folder.display());
        let enter = format!("--target {pid} --mount --net --uts --pid=/proc/{pid}/ns/pid_for_children");
        let environment = [
            format!("--chdir={}", folder.display()),
            "--ignore-environment".into(),
            format!("HOME={top}/home/{user}"),
            format!("PATH={top}/iotrace/bin:{top}/programs:/usr/bin:/bin"),
            format!("SLURM_CONF={top}/slurm.conf"),
        ];
        // The nodes share a kernel and few cores, but no memory, and have no network but lo.
        let mpi = "OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo \
            OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_mpi_yield_when_idle=1";
        let words = (enter.split(' ').chain(["runuser", "-u", user, "--", "env"]))
            .chain(environment.iter().map(String::as_str))
            .chain(mpi.split(' '))
            .chain(["sh", "-ec", line]);
        Sandbox::new().tool("nsenter", words)
    }
}

/// Copies everything that jobs run into `folder`, since other users may not be able to enter the checkout.
fn install(folder: &Path, prefix: &Path) {
    let programs =
        ["mpi/finalize.c", "cli/ranks.c"].map(|source| Program::new(source).mpi(&Stack::open_mpi()));
    let line = r#"umask 022; cd "$1"; "$2" install --prefix iotrace; mkdir -p iotrace/etc/iotrace logs programs
        shift 2; install "$@" programs"#;
    let words = ["-ec".into(), line.into(), "sh".into(), folder.into(), cli_path()];
    Sandbox::new()
        .tool::<PathBuf>("sh", words.into_iter().chain(programs.map(|program| program.build())))
        .succeeds();

    let settings = prefix.join("etc/iotrace/site.conf");
    fs::write(
        &settings,
        format!("IOTRACE_LOGDIR={}/logs/%u/%Y/%m/%d\nIOTRACE_LOGMODE=0640\n", folder.display()),
    )
    .unwrap();
    fs::set_permissions(settings, Permissions::from_mode(0o644)).unwrap();
    fs::set_permissions(folder, Permissions::from_mode(0o755)).unwrap();
    chown(folder.join("logs"), None, Some(COLLECTORS)).unwrap();
}

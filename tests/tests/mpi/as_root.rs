//! Jobs on two hosts: network namespaces that share the working folder, but no log or state folder.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use iotrace_counters::Rank;
use iotrace_live::Snapshot;
use iotrace_logfmt::Log;
use iotrace_tests::{
    Family, Program, Records, Sandbox, Signal, Stack, Traced, cli_path, library_path, repository,
};
use walkdir::{DirEntry, WalkDir};

use crate::launches::kill_ranks;
use crate::{ranks_of, stacks, stacks_where};

const HOSTS: [(&str, &str); 2] = [("alpha", "10.77.0.1"), ("beta", "10.77.0.2")];

struct Cluster {
    sandbox: Sandbox,
    /// Laid out as `tests/programs/mpi/on-host` expects.
    folder: PathBuf,
}

impl Cluster {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        let cluster = Self { folder: sandbox.log_dir().with_file_name("hosts"), sandbox };
        for host in ["", "alpha", "beta"] {
            for name in ["logs", "state", "tmp"] {
                fs::create_dir_all(cluster.folder.join(host).join(name)).unwrap();
            }
        }
        symlink(repository().join("tests/programs/mpi/on-host"), cluster.ssh()).unwrap();
        let names = HOSTS.map(|(host, address)| format!("{address} {host}\n")).concat();
        fs::write(cluster.folder.join("names"), format!("127.0.0.1 localhost\n{names}")).unwrap();

        let [alpha, beta] = HOSTS.map(|(host, _)| cluster.namespace(host));
        cluster.ip(&format!("netns add {alpha}"));
        cluster.ip(&format!("netns add {beta}"));
        cluster.ip(&format!("-n {alpha} link add wire type veth peer name wire netns {beta}"));
        for (host, address) in HOSTS {
            let namespace = cluster.namespace(host);
            fs::write(cluster.folder.join(host).join("namespace"), &namespace).unwrap();
            for step in [&format!("address add {address}/24 dev wire"), "link set wire up", "link set lo up"]
            {
                cluster.ip(&format!("-n {namespace} {step}"));
            }
        }
        for namespace in [alpha, beta] {
            let state = || cluster.sandbox.tool("ip", ["-n", &namespace, "link", "show", "wire"]).stdout;
            iotrace_tests::wait_until("the wire is up", || state().contains("state UP"));
        }
        cluster
    }

    fn namespace(&self, host: &str) -> String {
        format!("{}-{host}", self.folder.parent().and_then(Path::file_name).unwrap().display())
    }

    fn ip(&self, words: &str) {
        self.sandbox.tool("ip", words.split(' ')).succeeds();
    }

    fn ssh(&self) -> PathBuf {
        self.folder.join("ssh")
    }

    /// `env WORDS` on a host, in the working folder and with the host's own log and state folders.
    fn on(&self, host: &str, words: &[String]) -> Traced {
        let (work, folder) = (self.sandbox.work_dir(), self.folder.display());
        let setting = [
            format!("--chdir={}", work.display()),
            format!("IOTRACE_LOGDIR={folder}/logs"),
            format!("IOTRACE_STATEDIR={folder}/state"),
        ];
        let quoted = setting.iter().chain(words).map(|word| format!("'{}'", word.replace('\'', r"'\''")));
        Traced::command(self.ssh()).args([host, "env"]).args(quoted).bare().inside(&self.sandbox)
    }

    /// Starts `finalize.c` from alpha with a rank on each host. `before` goes before the launcher.
    fn launch(&self, stack: &Stack, before: &[String], options: &[&str]) -> Traced {
        let ssh = self.ssh().display().to_string();
        let placement: &[&str] = match stack.family() {
            Family::OpenMpi => &["--mca", "plm_rsh_agent", &ssh, "--host", "alpha,beta"],
            _ => &["-launcher", "ssh", "-launcher-exec", &ssh, "-hosts", "alpha,beta", "-ppn", "1"],
        };
        let network = [
            ("I_MPI_FABRICS", "ofi"),
            ("FI_PROVIDER", "tcp"),
            // The hosts share a kernel, which UCX would take as leave to share memory.
            ("UCX_TLS", "tcp,self"),
        ];
        let variables =
            stack.environment().into_iter().chain(network.map(|(name, value)| (name, value.into())));
        let mut words: Vec<_> = variables.map(|(name, value)| format!("{name}={value}")).collect();
        words.extend(before.iter().cloned().chain(stack.launcher(2)));
        words.extend(placement.iter().chain(options).map(ToString::to_string));
        words.push(Program::new("mpi/finalize.c").mpi(stack).build().display().to_string());
        self.on("alpha", &words)
    }

    fn files(&self, host: &str, folder: &str) -> Vec<PathBuf> {
        let entries = WalkDir::new(self.folder.join(host).join(folder)).into_iter().flatten();
        entries.map(DirEntry::into_path).filter(|path| !path.is_dir()).collect()
    }

    #[track_caller]
    fn assert_one_run_on_both(&self, logs_by_host: [usize; 2]) -> Log {
        let paths = HOSTS.map(|(host, _)| self.files(host, "logs"));
        assert_eq!(paths.each_ref().map(Vec::len), logs_by_host, "{paths:?}");
        assert_eq!(HOSTS.map(|(host, _)| self.files(host, "state").len()), [0, 0]);
        let log = Log::join(paths.iter().flatten().map(|path| Log::open(path).unwrap()));
        let [run] = &log.runs[..] else { panic!("there are {} runs", log.runs.len()) };
        assert_eq!(ranks_of(run), [0, 1]);
        assert!(run.processes.iter().map(|process| process.host.to_string()).eq(["alpha", "beta"]));
        assert_eq!(Records::matching(&log, "shared.dat").get("MPIIO_BYTES_WRITTEN"), 200);
        log
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        for (host, _) in HOSTS {
            self.sandbox.tool("ip", ["netns", "delete", &self.namespace(host)]);
        }
    }
}

fn preloaded() -> String {
    format!("LD_PRELOAD={}", library_path().display())
}

/// Over UCX's TCP, MPICH 4.0 hangs in about one `MPI_Finalize` in forty, with or without us. Such a run gives `None`,
/// but only if our own part of finalizing was over on both hosts.
fn run_unless_mpich_hangs(stack: &Stack, before: &[String]) -> Option<Cluster> {
    const GRACE: Duration = Duration::from_secs(15);
    let cluster = Cluster::new();
    let running = cluster.launch(stack, before, &[]).spawn();
    let is_logged = || cluster.files("alpha", "logs").iter().any(|log| Log::open(log).is_ok());
    iotrace_tests::wait_until("the job has ended or logged", || running.has_exited() || is_logged());
    let logged = Instant::now();
    iotrace_tests::wait_until("the job has had time to end", || {
        running.has_exited() || logged.elapsed() > GRACE
    });
    if running.has_exited() || stack.family() == Family::OpenMpi {
        let outcome = running.wait().outcome;
        assert!(outcome.status.success(), "{outcome}");
        return Some(cluster);
    }
    let is_unlogged = |path: &PathBuf| Snapshot::open(path).is_ok_and(|state| state.is_active());
    let states = HOSTS.map(|(host, _)| cluster.files(host, "state"));
    assert!(!states.iter().flatten().any(is_unlogged), "a rank is stuck in our reduction");
    running.signal_group(Signal::TERM);
    running.wait();
    None
}

#[test]
#[ignore = "needs root"]
fn the_library_and_its_settings_reach_the_other_host() {
    let through_run = [cli_path().display().to_string(), "run".into(), "--".into()];
    for stack in stacks() {
        for entry in [&[preloaded()][..], &through_run] {
            let before = [&["IOTRACE_EXCLUDE=*/own-1.dat".into()], entry].concat();
            let cluster =
                (0..5).find_map(|_| run_unless_mpich_hangs(&stack, &before)).expect("every try hung");
            let log = cluster.assert_one_run_on_both([1, 0]);
            assert_eq!(Records::matching(&log, "shared.dat").on(Rank::All).get("MPIIO_RANKS"), 2);
            assert_eq!(Records::matching(&log, "own-?.dat").get("POSIX_BYTES_WRITTEN"), 10);
        }
    }
}

#[test]
#[ignore = "needs root"]
fn the_users_own_forwarding_keeps_working() {
    let ways: [(&str, &[&str], &str); 5] = [
        ("UNUSED=", &["-x", "GREETING"], ""),
        ("OMPI_MCA_mca_base_env_list=GREETING", &[], ""),
        ("UNUSED=", &["--mca", "mca_base_env_list", "GREETING"], ""),
        ("UNUSED=", &["--tune", "tuning"], ""),
        ("UNUSED=", &[], "mca_base_env_list = GREETING\n"),
    ];
    for stack in stacks_where(|stack| stack.family() == Family::OpenMpi) {
        for (variable, options, parameters) in ways {
            eprintln!("with {variable} {options:?} {parameters}");
            let cluster = Cluster::new();
            cluster.sandbox.write("tuning", "-x GREETING\n");
            cluster.sandbox.write(cluster.folder.join(".openmpi/mca-params.conf"), parameters);
            let job = cluster
                .launch(&stack, &["GREETING=hello".into(), variable.into(), preloaded()], options)
                .run();
            assert!(job.outcome.stdout.contains("rank 1: hello"), "{}", job.outcome);
            cluster.assert_one_run_on_both([1, 0]);
        }
    }
}

#[test]
#[ignore = "needs root"]
fn after_a_kill_each_host_recovers_its_part_of_one_job() {
    for stack in stacks() {
        let cluster = Cluster::new();
        let running = cluster.launch(&stack, &[preloaded()], &[]).arg("pause").spawn();
        kill_ranks(&running, 2);
        running.wait();
        for (host, _) in HOSTS {
            cluster.on(host, &[cli_path().display().to_string(), "recover".into()]).run();
        }
        cluster.assert_one_run_on_both([1, 1]);
        let [alpha, beta] = HOSTS.map(|(host, _)| Log::open(&cluster.files(host, "logs")[0]).unwrap());
        assert_eq!(alpha.runs[0].info.job_id, beta.runs[0].info.job_id);
    }
}

//! `iotrace top --prometheus`.

use iotrace_tests::{Running, Sandbox, Traced, wait_until};

/// Writes 1000 bytes in a child that lives on, then 500 more there and 20 in a short one, and then ends.
const SCRIPT: &str = r#"sh -c 'printf %01000d 0 > a; : > one; read _; printf %0500d 0 >> a'
sh -c 'printf %020d 0 > b'; : > two; read _"#;

fn start(command: Traced, job_id: &str) -> Running {
    let running = command.env("IOTRACE_JOB_ID", job_id).spawn();
    wait_until("the job has written", || running.path("one").exists());
    running
}

fn written(sample: &str) -> Vec<&str> {
    sample.lines().filter_map(|line| line.strip_prefix("iotrace_written_bytes_total")).collect()
}

fn sample(sandbox: &Sandbox) -> String {
    sandbox.cli(["top", "--prometheus"]).succeeds().stdout
}

#[test]
fn counters_keep_the_counts_of_processes_and_jobs_that_ended() {
    let mut running = start(Traced::shell(SCRIPT), "a\"b\\c\nd");
    let user = running.tool("id", ["-un"]).stdout;
    let mount = running.tool("findmnt", ["-nfo", "TARGET", "-T", "."]).stdout;
    let series = |bytes| {
        [format!(r#"{{job_id="a\"b\\\\c\\nd",user="{}",mount="{}"}} {bytes}"#, user.trim(), mount.trim())]
    };
    assert_eq!(written(&sample(&running)), series(1000));
    assert_eq!(written(&sample(&running)), series(1000));
    running.send("\n");
    wait_until("both children have ended", || running.path("two").exists());
    assert_eq!(written(&sample(&running)), series(1520));
    running.send("\n");
    assert_eq!(written(&sample(&running.wait())), series(1520));
}

#[test]
fn an_idle_host_has_no_series_and_filters_are_refused() {
    let sandbox = Sandbox::new();
    assert!(sample(&sandbox).lines().all(|line| line.starts_with("# ")) && !sample(&sandbox).is_empty());
    assert!(
        sandbox.cli(["top", "--prometheus", "--path", "a"]).exits(2).stderr.contains("cannot be used with")
    );
}

mod as_root {
    use std::fs;
    use std::net::TcpListener;

    use iotrace_tests::{cli_path, library_path};

    use super::*;

    /// In a mount namespace of its own, so that the default state folders are the test's alone.
    const USERS: &str = r#"mount -t tmpfs -o mode=1777 none /dev/shm && mount -t tmpfs -o mode=1777 none /mnt
cp "$0" "$1" /mnt && cd /mnt && chmod 755 * && mkfifo -m 666 done && exec 3<>done
unset IOTRACE_STATEDIR IOTRACE_LOGDIR
as() { uid=$1; shift; setpriv --reuid $uid --regid $uid --clear-groups "$@"; }
for uid in 77001 77002; do
    as $uid env LD_PRELOAD=/mnt/libiotrace.so IOTRACE_JOB_ID=j$uid sh -c "printf %0${uid}d 0 > $uid; : > ready$uid; read _" <done &
    until [ -e ready$uid ]; do sleep 0.05; done
done
./iotrace top --prometheus; echo as a user; as 77002 ./iotrace top --prometheus
printf '\n\n' >&3; wait"#;

    #[test]
    #[ignore = "needs root"]
    fn root_sees_all_users_and_others_only_themselves() {
        let shell = Traced::command("unshare")
            .args(["--mount", "sh", "-ec", USERS])
            .args([cli_path(), library_path()]);
        let printed = shell.bare().run().outcome.stdout;
        let (of_root, of_user) = printed.split_once("as a user").unwrap();
        let series =
            [77_001, 77_002].map(|uid| format!(r#"{{job_id="j{uid}",user="{uid}",mount="/mnt"}} {uid}"#));
        assert_eq!(written(of_root), series);
        assert_eq!(written(of_user), series[1..]);
    }

    #[test]
    #[ignore = "needs Prometheus, which scripts/test installs for root"]
    fn prometheus_scrapes_it_through_node_exporter() {
        let running = start(Traced::shell(SCRIPT), "a\"b");
        running.write("textfiles/iotrace.prom", sample(&running));
        running.tool("sh", ["-c", "promtool check metrics < textfiles/iotrace.prom"]).succeeds();

        let ports = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [exporter, server] = ports.map(|port| port.local_addr().unwrap());
        let target =
            format!("{{job_name: node, scrape_interval: 1s, static_configs: [targets: ['{exporter}']]}}");
        running.write("prometheus.yml", format!("scrape_configs: [{target}]"));
        fs::create_dir(running.path("data")).unwrap();
        let _daemons = [
            format!("prometheus-node-exporter --web.listen-address={exporter} --collector.disable-defaults --collector.textfile --collector.textfile.directory=textfiles"),
            format!("prometheus --web.listen-address={server} --config.file=prometheus.yml --storage.tsdb.path=data"),
        ]
        .map(|line| Traced::shell(format!("exec {line}")).bare().inside(&running).spawn());
        let query = r#"sum(iotrace_written_bytes_total{job="node", job_id="a\"b", user="root"})"#;
        wait_until("Prometheus has the job's bytes", || {
            running
                .tool("promtool", ["query", "instant", &format!("http://{server}"), query])
                .stdout
                .contains("=> 1000 @")
        });
    }
}

//! In the site's folder, users are kept apart, and the collectors can read everything.

use std::fs;

use super::cluster::CLUSTER;
use super::job::{BatchJob, intact, written};

#[test]
#[ignore = "needs root"]
fn one_user_cannot_read_replace_or_block_the_logs_of_another() {
    let site = CLUSTER.path("logs");
    let is_refused = |line: &str| {
        let outcome = CLUSTER.shell("carol", &site, line);
        assert!(!outcome.status.success() && outcome.stderr.contains("Permission denied"), "{outcome}");
    };
    // Bob has had no job yet.
    is_refused("mkdir bob");
    is_refused("ln -s /tmp bob");
    let script = "./write carol.dat 100; mkdir /dev/shm/iotrace-$(id -u bob)";
    let posing = BatchJob::run("carol", "--nodelist n1 --export ALL,USER=bob,LOGNAME=bob", script);
    assert_eq!(written(&posing.logs(1), "*.dat"), [100]);
    assert!(!site.join("bob").exists());

    // Only its state can tell of a process that is killed.
    let script = "umask 077; printf %200s >bob.dat; kill -KILL $$";
    let job = BatchJob::submit("bob", "--nodelist n1", script).ends_as("FAILED");
    let [log] = &job.log_paths()[..] else { panic!("there is not one log") };
    let day = log.parent().unwrap();
    assert_eq!(day.strip_prefix(site.join("bob")).unwrap().iter().count(), 3);
    for line in
        ["cat LOG", "ls bob", "echo >>LOG", "rm -f LOG", "mv bob old", "mkdir bob/9999", "touch DAY/lock"]
    {
        is_refused(&line.replace("LOG", log.to_str().unwrap()).replace("DAY", day.to_str().unwrap()));
    }
    assert_eq!(written(&intact(log), "*.dat"), [200]);
    assert_eq!(fs::read_dir(day).unwrap().count(), 1);

    let exported =
        CLUSTER.shell("collector", &site, "iotrace export --to csv bob carol -o -").succeeds().stdout;
    assert!(exported.contains("/bob.dat") && exported.contains("/carol.dat"), "{exported}");
}

#[test]
#[ignore = "needs root"]
fn the_prolog_gives_no_folder_away_where_others_could_have_left_a_link() {
    // The prolog finds its settings by its own path.
    let line = r#"mkdir -p copy/share/iotrace copy/etc/iotrace; cp -R iotrace/share/iotrace/slurm copy/share/iotrace
        echo "IOTRACE_LOGDIR=$PWD/copy/logs/%u" >copy/etc/iotrace/site.conf
        for mode in 1777 775 755; do
            install -d -m $mode copy/logs
            SLURM_JOB_USER=carol SLURM_JOB_UID=$(id -u carol) copy/share/iotrace/slurm/prolog
            echo $mode $(find copy/logs -mindepth 1 -printf '%f %u %m')
        done"#;
    let made = CLUSTER.shell("root", &CLUSTER.path(""), line).succeeds().stdout;
    assert_eq!(made, "1777\n775\n755 carol carol 2750\n");
}

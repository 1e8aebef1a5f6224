//! What the task prolog tells Slurm to set, for each environment that a user may bring.

use std::fs;
use std::os::unix::fs::symlink;

use iotrace_tests::{Sandbox, repository};

const SCRIPT: &str = "site/share/iotrace/slurm/task-prolog";
const SETTINGS: &str = "# IOTRACE_TRACE=1\nIOTRACE_LOGDIR=/logs/%u\n\nIOTRACE_LOGMODE=0640\n\
    PATH=/nowhere\nIOTRACE_SKIP_PROGRAMS=*gdb,$(id)";

fn site() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("site/lib/libiotrace.so", "");
    sandbox.write("site/etc/iotrace/site.conf", SETTINGS);
    fs::create_dir_all(sandbox.path(SCRIPT).parent().unwrap()).unwrap();
    let shipped = repository().join("crates/cli/share/slurm/task-prolog");
    // A file that this process wrote might still be open in another thread's child, and could not be run.
    sandbox.tool("cp", [shipped, sandbox.path(SCRIPT)]).succeeds();
    sandbox
}

/// The assignments that it prints in job 7, with the working folder left out of paths.
#[track_caller]
fn exports(sandbox: &Sandbox, script: &str, variables: &[&str]) -> Vec<String> {
    let script = sandbox.path(script);
    let words = [&["-i", "SLURM_JOB_ID=7"], variables, &[script.to_str().unwrap()]].concat();
    let printed = sandbox.tool("env", words).succeeds().stdout;
    let printed = printed.replace(sandbox.work_dir().to_str().unwrap(), "");
    printed.lines().map(|line| line.strip_prefix("export ").unwrap().into()).collect()
}

#[test]
fn it_sets_the_sites_variables_as_they_are_written_even_through_a_link() {
    let sandbox = site();
    symlink(SCRIPT, sandbox.path("link")).unwrap();
    let expected = [
        "LD_PRELOAD=/site/lib/libiotrace.so",
        "IOTRACE_LOGDIR=/logs/%u",
        "IOTRACE_LOGMODE=0640",
        "IOTRACE_SKIP_PROGRAMS=*gdb,$(id)",
        "IOTRACE_SLURM_JOB=7",
    ];
    assert_eq!(exports(&sandbox, SCRIPT, &[]), expected);
    assert_eq!(exports(&sandbox, "link", &[]), expected);
}

#[test]
fn what_the_user_has_set_stays_and_logs_in_the_users_own_folder_stay_private() {
    let own =
        ["LD_PRELOAD=libm.so.6", "IOTRACE_LOGDIR=logs", "IOTRACE_SKIP_PROGRAMS=cc", "SLURM_RESTART_COUNT=2"];
    assert_eq!(
        exports(&site(), SCRIPT, &own),
        ["LD_PRELOAD=libm.so.6:/site/lib/libiotrace.so", "IOTRACE_SLURM_JOB=7.r2"]
    );
}

#[test]
fn it_sets_nothing_for_a_user_who_opts_out_or_on_a_node_without_the_library() {
    let sandbox = site();
    assert_eq!(exports(&sandbox, SCRIPT, &["IOTRACE_DISABLE=1"]), [""; 0]);
    fs::remove_file(sandbox.path("site/lib/libiotrace.so")).unwrap();
    assert_eq!(exports(&sandbox, SCRIPT, &[]), [""; 0]);
}

//! `iotrace top`, for scripts and in a real terminal.

use std::fs;

use iotrace_tests::{Running, Sandbox, Traced, wait_until};
use serde_json::Value;

use crate::terminal::Terminal;

fn busy() -> Running {
    let running = Traced::program("cli/busy.c").flags(["-pthread"]).spawn();
    running.wait_for_output("busy");
    running
}

fn in_order(screen: &str, first: &str, second: &str) -> bool {
    screen.find(first).zip(screen.find(second)).is_some_and(|(first, second)| first < second)
}

#[test]
fn json_has_rates_and_the_files_of_blocked_calls() {
    let running = busy();
    let mut top = Value::Null;
    wait_until("both calls are blocked while the writes go on", || {
        top = running.cli(["top", "--json", "--interval", "0.2", "--blocked", "0.1"]).succeeds().json();
        let blocked_on = |name: &str| {
            top["blocked"]
                .as_array()
                .unwrap()
                .iter()
                .any(|call| call["file"] == running.path(name).to_str().unwrap())
        };
        blocked_on("queue")
            && blocked_on("door")
            && top["files"][0]["written_bytes_per_second"].as_f64() > Some(0.0)
    });
    assert_eq!(top["processes"][0]["pid"], running.pid());
    assert_eq!(top["files"][0]["name"], running.path("fast.dat").to_str().unwrap());
    assert_eq!(top["files"][0]["bytes_written"].as_i64().unwrap() % 4096, 0);

    let once = running.cli(["top", "--once", "--interval", "0.05", "--path", "slow.*"]).succeeds();
    assert!(once.stdout.contains("slow.dat") && !once.stdout.contains("fast.dat"), "{once}");
    assert!(!running.has_exited() && running.log_paths().is_empty());
}

#[test]
fn an_idle_host_explains_itself() {
    let outcome = Sandbox::new().cli(["top"]).succeeds();
    assert!(outcome.stdout.is_empty() && outcome.stderr.contains("no traced process"), "{outcome}");
}

#[test]
fn keys_sort_filter_and_quit_in_a_terminal() {
    let running = busy();
    let line =
        r#"stty -g > before; "$0" top --interval 0.2; echo $? > status; stty -g > after; echo ended; read _"#;
    let terminal = Terminal::start(&running, line);
    terminal.wait_for("the fast file first", |screen| in_order(screen, "fast.dat", "slow.dat"));
    terminal.wait_for("the blocked read", |screen| in_order(screen, "POSIX read", "queue"));
    terminal.press(&["c"]);
    terminal.wait_for("most calls first", |screen| {
        screen.contains("by calls") && in_order(screen, "slow.dat", "fast.dat")
    });
    terminal.press(&["/", "fast.d", "Enter"]);
    terminal.wait_for("one file", |screen| screen.contains("fast.dat") && !screen.contains("slow.dat"));
    terminal.press(&["Escape"]);
    terminal.wait_for("both files", |screen| screen.contains("slow.dat"));
    terminal.tmux(&["resize-window", "-x", "10", "-y", "3"]).succeeds();
    terminal.press(&["q"]);
    terminal.wait_for("the shell", |screen| screen.contains("ended"));
    assert_eq!((running.read("status"), running.read("after")), ("0\n".to_owned(), running.read("before")));
}

#[test]
fn ctrl_c_in_a_terminal_reaches_the_command_of_run_once() {
    let sandbox = Sandbox::new();
    let command = "trap 'echo x >> count' INT; trap exit TERM; echo $PPID > parent; echo started; while :; do sleep 0.05; done";
    sandbox.write("command.sh", command);
    let terminal = Terminal::start(&sandbox, r#"trap : INT; "$0" run -- sh command.sh; read _"#);
    terminal.wait_for("the command", |screen| screen.contains("started"));
    terminal.press(&["C-c"]);
    wait_until("the signal arrives", || fs::read(sandbox.path("count")).is_ok_and(|count| !count.is_empty()));
    sandbox.tool("sh", ["-c", "kill $(cat parent)"]).succeeds();
    terminal.wait_for("the summary", |screen| screen.contains("the log is"));
    assert_eq!(sandbox.read("count"), "x\n");
}

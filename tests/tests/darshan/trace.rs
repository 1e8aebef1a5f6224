//! The per-call trace, from the library to `parse --trace`.

use iotrace_tests::{Sandbox, Signal, Traced, repository};

fn calls() -> Traced {
    Traced::program("darshan/calls.c").flags(["-pthread"])
}

fn traced_calls() -> Traced {
    calls().env("IOTRACE_TRACE", "1")
}

/// The number of dropped events, and the rows of calls on files.
fn trace(sandbox: &Sandbox) -> (usize, Vec<Vec<String>>) {
    let text = sandbox.cli(["parse", "--trace", "--path", "*.{dat,txt}"]).succeeds().stdout;
    let dropped =
        text.lines().find_map(|line| line.strip_prefix("# dropped events: ")).expect("it is stated");
    let rows = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    (dropped.parse().unwrap(), rows.map(|row| row.split('\t').map(str::to_owned).collect()).collect())
}

fn assert_regular(rows: &[Vec<String>]) {
    for (call, row) in rows.iter().enumerate() {
        assert_eq!(row[3..6], ["write", &(call * 64).to_string(), "8"]);
    }
}

#[test]
fn each_call_has_its_layer_thread_offset_length_and_times() {
    for job in [traced_calls().run(), calls().through_run_with(["--trace"]).run()] {
        let (dropped, mut rows) = trace(&job);
        let time = |text: &str| text.parse::<f64>().unwrap();
        rows.sort_by(|a, b| time(&a[6]).total_cmp(&time(&b[6])));
        let describe = |row: &Vec<String>| {
            let thread = if row[2] == rows[0][2] { "main" } else { "other" };
            format!("{} {thread} {} {}", row[0], row[3..6].join(" "), row[8].rsplit('/').next().unwrap())
        };
        let expected = [
            "POSIX main write 0 100 main.dat",
            "POSIX main write 100 200 main.dat",
            "POSIX main write 5000 300 main.dat",
            "POSIX other write 0 100 other.dat",
            "POSIX other write 100 200 other.dat",
            "POSIX other write 5000 300 other.dat",
            "STDIO main write 0 10 stream.txt",
            "STDIO main write 10 20 stream.txt",
            "STDIO main read 5 15 stream.txt",
            "POSIX main read 5100 200 main.dat",
        ];
        assert_eq!(rows.iter().map(describe).collect::<Vec<_>>(), expected);
        assert!(rows.iter().flat_map(|row| &row[6..8]).map(|text| time(text)).is_sorted(), "{rows:?}");
        assert_eq!(dropped, 0);
    }
}

#[test]
fn without_the_setting_there_is_no_trace_and_commands_say_so() {
    let job = calls().run();
    assert!(job.cli(["parse", "--trace"]).succeeds().stderr.contains("no per-call trace"));
    assert!(
        job.cli(["export", "--to", "perfetto", "-o", "t.json"]).exits(2).stderr.contains("no per-call trace")
    );
}

#[test]
fn regular_calls_take_at_most_8_bytes_each() {
    const CALLS: usize = 100_000;
    let job = traced_calls().args(["regular", &CALLS.to_string()]).run();
    let (dropped, rows) = trace(&job);
    assert_eq!((dropped, rows.len()), (0, CALLS));
    assert_regular(&rows);
    let bytes_each = job.size(job.log_path()) as f64 / CALLS as f64;
    println!("{bytes_each:.2} bytes an event");
    assert!(bytes_each <= 8.0, "{bytes_each}");
}

#[test]
fn the_trace_survives_a_kill() {
    let running = traced_calls().args(["wait", "5000"]).spawn();
    running.wait_for_output("written");
    running.signal(Signal::KILL);
    let (dropped, rows) = trace(&running.wait().recovered());
    assert_eq!((dropped, rows.len()), (0, 5000));
    assert_regular(&rows);
}

#[test]
fn jumps_out_of_signal_handlers_leave_the_other_events_whole() {
    let case = Traced::program(repository().join("tests/cases/longjmp-out-of-handler.c"));
    let (dropped, rows) = trace(&case.env("IOTRACE_TRACE", "1").run());
    let (busy, after): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row[8].contains("/busy"));
    assert!(!busy.is_empty() && busy.iter().all(|row| (1..=7).contains(&row[5].parse::<i64>().unwrap())));
    assert!(after.iter().all(|row| row[5] == "1"));
    assert_eq!((dropped, after.len()), (0, 4000));
}

#[test]
fn past_the_cap_on_memory_events_are_dropped_and_counted() {
    const CALLS: usize = 500_000;
    let running = traced_calls().args(["wait", &CALLS.to_string()]).env("IOTRACE_MEMORY", "1M").spawn();
    running.wait_for_output("written");
    let state: i64 = running.state_paths().iter().map(|path| running.size(path)).sum();
    assert!((1..=1 << 20).contains(&state), "{state}");
    running.signal(Signal::KILL);

    let job = running.wait().recovered();
    let (dropped, rows) = trace(&job);
    assert_eq!(rows.len() + dropped, CALLS);
    assert!(dropped > 0 && !rows.is_empty());
    assert_regular(&rows);
    assert_eq!(job.file("regular.dat").get("POSIX_WRITES"), CALLS as i64);
}

//! The system calls that the library adds to a program, by count.

use std::collections::BTreeMap;

use iotrace_tests::{Job, Program, Traced, library_path};

/// How often each call was made.
type Counts = BTreeMap<String, i64>;

/// Runs a command under strace, and returns each call that it or a child made, without the pid.
fn calls_of(command: &[&str], is_traced: bool) -> (Job, Vec<String>) {
    // Samples go by time, so their calls have no fixed number.
    calls_with(command, is_traced, "0")
}

fn calls_with(command: &[&str], is_traced: bool, stacks: &str) -> (Job, Vec<String>) {
    let preload = format!("LD_PRELOAD={}", if is_traced { library_path() } else { "".into() }.display());
    // The clock is a system call on some machines.
    let options = [
        "-f",
        "-qq",
        "-e",
        "trace=!clock_gettime",
        "-e",
        "signal=none",
        "-o",
        "../tmp/calls",
        "-E",
        &preload,
    ];
    let job =
        Traced::command("strace").args(options).args(command).env("IOTRACE_STACKS", stacks).bare().run();
    let calls = job.read("../tmp/calls");
    let calls = calls
        .lines()
        .map(|line| line.trim_start_matches(|letter: char| letter.is_ascii_digit()).trim_start());
    (job, calls.filter(|call| !call.starts_with('<')).map(String::from).collect())
}

fn name_of(call: &str) -> String {
    call.split('(').next().unwrap_or_default().to_owned()
}

#[test]
fn calls_on_open_files_add_none_unless_a_child_may_move_the_offset() {
    let program = Program::new("library/added-calls.c").build();
    let mut added = BTreeMap::<String, Counts>::new();
    for (is_traced, sign) in [(false, -1), (true, 1)] {
        let (job, calls) = calls_of(&[program.to_str().unwrap()], is_traced);
        let mut work = "unmarked";
        for call in &calls {
            match call.strip_prefix("write(-1, \"") {
                Some(mark) => work = mark.split('"').next().unwrap(),
                None => *added.entry(work.into()).or_default().entry(name_of(call)).or_default() += sign,
            }
        }
        if is_traced {
            assert_eq!(job.file("data").get("POSIX_MAX_BYTE_WRITTEN"), 6000);
            assert_eq!(job.file("moved").by_name("POSIX_MAX_BYTE_WRITTEN").into_values().max(), Some(2004));
        }
    }
    added.values_mut().for_each(|counts| counts.retain(|_, count| *count != 0));
    // The state grows now and then, in about a dozen calls.
    let in_all = |work: &str| added[work].values().sum::<i64>();
    for work in ["writes", "preads", "streams", "pipes", "stats"] {
        assert!(in_all(work) <= 15, "{work}: {:?}", added[work]);
    }
    assert!(in_all("new files") <= 80, "{:?}", added["new files"]);
    let seeks = |work: &str| added[work].get("lseek").copied().unwrap_or(0);
    let works =
        ["writes", "streams", "writes after system", "writes after a child's", "writes beside a child"];
    assert_eq!(works.map(seeks), [0, 0, 1, 200, 200]);
}

#[test]
fn a_sample_blocks_signals_and_has_a_few_pages_checked() {
    let command = ["dd", "if=/dev/zero", "of=out", "count=3000", "status=none"];
    let mut added = Counts::new();
    for (stacks, sign) in [("0", -1), ("1", 1)] {
        calls_with(&command, true, stacks)
            .1
            .iter()
            .for_each(|call| *added.entry(name_of(call)).or_default() += sign);
    }
    let (samples, checks) = (added.remove("rt_sigprocmask").unwrap() / 2, added.remove("futex").unwrap());
    assert!(samples > 0 && checks <= 3 * samples + 100, "{samples} samples, {checks} checks");
    assert!(added.values().map(|count| count.abs()).sum::<i64>() <= 30, "{added:?}");
}

#[test]
fn a_short_process_adds_a_bounded_number_and_makes_one_state() {
    const MORE: usize = 10;
    let counted = |is_traced| {
        [1, 1 + MORE].map(|cats| {
            let script =
                format!("echo x > in; exec > log; echo go; {} true", "cat in > /dev/null; ".repeat(cats));
            let (job, calls) = calls_of(&["bash", "-c", &script], is_traced);
            if is_traced {
                assert_eq!(job.file("in").get("POSIX_BYTES_READ"), 2 * cats as i64);
            }
            (calls.len(), calls.iter().filter(|call| call.contains(".state\", O_RDWR|O_CREAT")).count())
        })
    };
    let ([bare_few, bare_many], [few, many]) = (counted(false), counted(true));
    assert_eq!(many.1 - few.1, MORE, "the shell's child makes no state of its own");
    let added = ((many.0 - few.0) - (bare_many.0 - bare_few.0)) / MORE;
    assert!(added <= 160, "each cat makes {added} more calls");
}

#[test]
fn a_child_that_goes_on_after_a_redirect_counts_it() {
    let job = Traced::command("bash").args(["-c", "(echo a > out; true) > /dev/null; true"]).run();
    let writer =
        job.logs().runs.into_iter().find(|run| run.records().any(|record| record.name.ends_with(b"/out")));
    assert_eq!(writer.unwrap().processes[0].excluded.opens, 1);
}

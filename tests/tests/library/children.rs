//! A child that would not load the library is traced all the same, or else the log names it.

use std::path::Path;

use iotrace_tests::{Job, Program, Traced};

const WRITE: &str = "/bin/dd if=/dev/zero of=out.dat bs=1000 count=3 status=none";

fn python(line: &str) -> Traced {
    Traced::command("/usr/bin/python3")
        .args(["-c", &format!("import os, subprocess, sys; words = sys.argv[1:]; {line}")])
}

/// Each starts the command that follows it with an environment of its own.
fn starters() -> [Traced; 5] {
    [
        Traced::command("env").args(["-i", "A=1"]),
        Traced::command("env").args(["-i", "LD_PRELOAD=libm.so.6", "A=1"]),
        Traced::command("env").args(["-i", "env", "-i", "A=1"]),
        python("subprocess.run(words, env={'A': '1'})"),
        python("os.waitpid(os.posix_spawn(words[0], words, {}), 0)"),
    ]
}

#[test]
fn a_child_with_a_fresh_environment_is_traced() {
    for starter in starters() {
        let job = starter.args(WRITE.split(' ')).run();
        assert_eq!(job.file("out.dat").get("POSIX_BYTES_WRITTEN"), 3000, "{}", job.outcome);
        assert_eq!(job.log_paths().len(), 1);
    }
}

#[test]
fn it_sees_only_the_environment_that_it_was_given() {
    for starter in starters().map(|starter| starter.arg("/usr/bin/env")) {
        starter.clone().run().outcome.assert_same_as(&starter.bare().run().outcome);
    }
}

/// The summary's sentence on the program, and the bytes that the kernel counted as written by it.
fn untraced(job: &Job, program: &Path) -> (String, i64) {
    let runs = job.logs().runs;
    let facts = runs.iter().flat_map(|run| run.facts_on(iotrace_logfmt::topic::UNTRACED));
    let [found] = &Vec::from_iter(facts.map(iotrace_logfmt::UntracedProgram::from_fact))[..] else {
        panic!("{runs:?}")
    };
    assert_eq!(found.path.to_string(), program.display().to_string());
    let summary = job.cli(["summary", "--json"]).succeeds().json();
    (summary["blind_spots"][0].as_str().unwrap().to_owned(), found.bytes.expect("its parent was traced")[1])
}

#[test]
fn a_static_child_is_named_with_the_kernels_count() {
    let program = Program::new("gate/work.c").flags(["-static"]).build();
    let starters = [
        Traced::shell("\"$0\" \"$1\"; true"),
        python("subprocess.run(words)"),
        python("os.waitpid(os.posix_spawn(words[0], words, os.environ), 0)"),
        Traced::command("env").through_run(),
    ];
    for starter in starters {
        let (sentence, written) =
            untraced(&starter.arg(&program).arg("write out.dat 30 100000").run(), &program);
        assert!(sentence.contains("was not traced: it is linked statically"), "{sentence}");
        // The note of it is written by the same process.
        assert!((3_000_000..3_010_000).contains(&written), "{written}");
    }
}

#[test]
fn a_child_from_which_the_preload_was_taken_is_left_alone_and_named() {
    let job = Traced::shell(format!("echo > log; env -u LD_PRELOAD {WRITE}; true")).run();
    let (sentence, written) = untraced(&job, "/bin/dd".as_ref());
    assert!(sentence.contains("its environment lacks the preload") && written >= 3000, "{sentence}");
}

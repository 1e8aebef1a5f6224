//! `iotrace summary --by step`.

use iotrace_counters::{Counter, Layer, Rank};
use iotrace_tests::{Job, Traced};
use serde_json::{Value, json};

use crate::made::{START, holding, launch, record, write};

fn steps(job: &Job) -> Vec<Value> {
    job.cli(["summary", "--by", "step", "--json"]).succeeds().json().as_array().unwrap().clone()
}

#[test]
fn each_program_has_its_io_and_findings_and_repeats_are_one_row() {
    let job = Traced::shell(
        "for n in 1 2 3; do dd if=/dev/zero of=part$n bs=1M count=2 status=none; done
         dd if=part1 of=slow bs=8 count=40000 status=none; cp part2 kept; rm part1 part2 part3",
    )
    .run();
    let steps = steps(&job);
    let row =
        |step: &Value| json!([step["program"], step["runs"], step["bytes_read"], step["bytes_written"]]);
    let expected = [
        json!(["dd", 3, 0, 6 << 20]),
        json!(["dd", 1, 320_000, 320_000]),
        json!(["cp", 1, 2 << 20, 2 << 20]),
        json!(["rm", 1, 0, 0]),
    ];
    let programs = Vec::from_iter(steps.iter().filter(|step| step["program"] != "sh"));
    assert_eq!(Vec::from_iter(programs.iter().copied().map(row)), expected);
    let has_small_writes = |step: &&Value| step["findings"].to_string().contains("small-writes");
    assert_eq!(Vec::from_iter(programs.iter().map(has_small_writes)), [false, true, false, false]);

    let side = |step: usize| json!([{"step": programs[step]["step"], "bytes": 2 << 20}]);
    let flow =
        |file: &Value| json!([file["name"], file["writers"], file["readers"], file["local_candidate"]]);
    assert_eq!(
        Vec::from_iter(programs[2]["files"].as_array().unwrap().iter().map(flow)),
        [json!(["part2", side(0), side(2), true]), json!(["kept", side(2), [], false])]
    );
    let screen = job.cli(["summary", "--by", "step"]).succeeds().stdout;
    let (kept, deleted) = screen.split_once("candidates for local storage").expect(&screen);
    assert!(
        kept.contains("small-writes in slow") && kept.contains("\nkept ") && deleted.contains("\npart3 "),
        "{screen}"
    );
}

#[test]
fn only_a_file_that_is_gone_after_it_was_written_is_temporary() {
    let script = "import os, tempfile
def fill(name): open(name, 'wb').write(bytes(1 << 20))
fill('remade'); os.unlink('remade'); fill('remade')
fill('deleted'); os.unlink('deleted')
fill('replaced'); os.unlink('replaced'); open('empty', 'w').close(); os.rename('empty', 'replaced')
held = os.open('held', os.O_CREAT | os.O_WRONLY); os.unlink('held'); os.write(os.dup(held), b'x')
tempfile.TemporaryFile(dir='.').write(b'x')
open('input').read(); os.unlink('input')";
    let sandbox = iotrace_tests::Sandbox::new();
    sandbox.write("input", vec![0; 1 << 20]);
    let steps = steps(&Traced::command("/usr/bin/python3").args(["-Bc", script]).inside(&sandbox).run());
    let files = steps[0]["files"].as_array().unwrap();
    let names = |temporary: bool| {
        let chosen = files.iter().filter(|file| file["temporary"] == temporary);
        Vec::from_iter(chosen.map(|file| file["name"].as_str().unwrap()))
    };
    assert_eq!(names(false), ["remade", "input", "replaced"]);
    let temporary = names(true);
    assert!(
        temporary.len() == 3 && temporary.contains(&"deleted") && temporary.contains(&"held"),
        "{temporary:?}"
    );
}

#[test]
fn a_file_of_two_hosts_is_no_candidate_and_commands_stay_text() {
    let removal = |name| {
        record(
            Layer::POSIX,
            Rank::One(0),
            name,
            &[(Counter::UNLINKS, 1), (Counter::F_UNLINK_TIMESTAMP, START + 9)],
        )
    };
    let writes = [write(0, "/work/both", 9, 1), write(1, "/work/both", 9, 1), write(1, "/work/own", 9, 1)];
    let mut run = launch("1", 1, 2, &[&writes[..], &[removal("/work/both"), removal("/work/own")]].concat());
    run.processes[1].host = "node2".into();
    run.info.command.push("\x1b[2J".into());
    let screen = holding(run).cli(["summary", "job.iotrace", "--by", "step"]).succeeds().stdout;
    let (others, candidates) = screen.split_once("candidates").expect(&screen);
    assert!(others.contains("\nboth, deleted ") && candidates.contains("\nown "), "{screen}");
    assert!(others.contains(r"\x1b[2J") && !screen.contains('\x1b'), "{screen}");
}

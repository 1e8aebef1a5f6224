//! The bursts that `iotrace summary` finds.

use iotrace_counters::{Counter, Heatmap, Layer, NANOS_PER_SECOND as SECOND};
use iotrace_logfmt::Run;
use iotrace_tests::{Sandbox, Traced};
use serde_json::{Value, json};

use crate::made::{START, holding, launch, write};

fn phases(job: &Sandbox, arguments: &[&str]) -> Vec<Value> {
    let summary = job.cli([&["summary", "--json"], arguments].concat()).succeeds().json();
    summary["phases"].as_array().unwrap().clone()
}

fn column(phase: &Value, key: &str) -> Value {
    phase["bursts"].as_array().unwrap().iter().map(|burst| burst[key].clone()).collect()
}

#[test]
fn a_programs_checkpoints_are_found_in_many_files_and_in_one() {
    for (way, files) in [("series", "ckpt_*.dat"), ("append", "ckpt_00.dat")] {
        let job = Traced::program("cli/bursts.c").arg(way).run();
        let [phase] = &phases(&job, &[])[..] else { panic!("{}", job.cli(["summary", "--json"])) };
        assert_eq!((&phase["direction"], &phase["files"]), (&json!("write"), &json!([files])));
        assert_eq!(column(phase, "bytes"), json!(vec![4 << 20; 6]), "{phase}");
        assert_eq!(column(phase, "slow")[3], true, "{phase}");
        // A sleep never ends early, but a bin may begin before a burst.
        assert!(phase["period_seconds"].as_f64().unwrap() >= 0.45, "{phase}");
    }
}

#[test]
fn steady_and_irregular_programs_have_no_phase() {
    for way in ["steady", "irregular"] {
        assert_eq!(phases(&Traced::program("cli/bursts.c").arg(way).run(), &[]), [] as [Value; 0], "{way}");
    }
}

/// Two ranks write 1 GiB each every 310 s. That takes 40 s, but the third time 120 s.
fn checkpointing(with_heatmaps: bool) -> Run {
    let spans = (0..5).map(|number| (number, 100 + 310 * number, if number == 2 { 120 } else { 40 }));
    let mut records = Vec::new();
    let mut heatmap = Heatmap::grid(Layer::POSIX, START, 10 * SECOND, 160);
    for (number, start, seconds) in spans {
        heatmap.written[start as usize / 10..][..seconds as usize / 10].fill((10 << 30) / seconds);
        for (rank, kind) in [(0, "mesh"), (1, "particles")] {
            let name = if with_heatmaps { format!("/work/{kind}") } else { format!("/work/{kind}_{number}") };
            let mut record = write(rank, &name, 1 << 30, seconds * 1000);
            record.set(
                Counter::F_WRITE_START_TIMESTAMP,
                START + if with_heatmaps { 1 } else { start * SECOND },
            );
            record.set(Counter::F_WRITE_END_TIMESTAMP, START + (start + seconds) * SECOND);
            records.push(record);
        }
    }
    let mut run = launch("1", 1, 2, &records);
    for process in &mut run.processes {
        process.end = START + 1600 * SECOND;
        process.heatmaps.extend(with_heatmaps.then(|| heatmap.clone()));
    }
    run
}

#[test]
fn the_summary_says_the_rhythm_and_the_slow_checkpoint_of_either_format() {
    for (with_heatmaps, ending) in [(false, "40.0 s, to mesh_* and particles_*.\n"), (true, "40.0 s.\n")] {
        let sandbox = holding(checkpointing(with_heatmaps));
        let screen = sandbox.cli(["summary", "job.iotrace"]).succeeds().stdout;
        let slow = "Slow: checkpoint 3 took 2 min 00 s, 12 min 00 s into the job.\n";
        let said = format!("5 times, a checkpoint of 2.00 GiB every 5 min 10 s, taking {ending}{slow}");
        assert!(screen.contains(&said), "{screen}");

        sandbox.cli(["export", "job.iotrace", "--to", "darshan", "-o", "job.darshan"]).succeeds();
        let [phase] = &phases(&sandbox, &["job.darshan"])[..] else { panic!("{with_heatmaps}") };
        assert_eq!(column(phase, "slow"), json!([false, false, true, false, false]));
        let error = (phase["period_seconds"].as_f64().unwrap() - 310.0).abs();
        assert!(error <= phase["resolution_seconds"].as_f64().unwrap() + 1e-3, "{phase}");
    }
}

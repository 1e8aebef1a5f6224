//! What the docs show works.

use std::fs;

use iotrace_tests::{Program, Sandbox, Stack, cli_path, repository};

use crate::support::{Project, WRITE_OUT, work};

fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(repository().join("docs").join(page)).unwrap();
    let blocks: Vec<_> = text
        .split("```")
        .filter_map(|block| block.strip_prefix(&format!("{language}\n")))
        .map(Into::into)
        .collect();
    assert!(!blocks.is_empty(), "{page} has no {language}");
    blocks
}

#[test]
fn the_commands_run() {
    let (sandbox, stack) = (Sandbox::new(), &Stack::all()[0]);
    fs::copy(Program::new("gate/weak.c").mpi(stack).build(), sandbox.path("app")).unwrap();
    let launch = |ranks| stack.launcher(ranks).join(" ");
    let mut script = format!("iotrace() {{ '{}' \"$@\"; }}\n", cli_path().display());
    script += &blocks("ci.md", "sh").concat().replace("mpirun -np 4", &launch(4));
    for ranks in [1, 2] {
        script += &format!("iotrace run -o np{ranks}.iotrace -- {} ./app\n", launch(ranks));
    }
    script += "for name in np8 old new; do cp job.iotrace $name.iotrace; done\n";
    script += &blocks("comparing.md", "sh").concat();
    let shell = iotrace_tests::Traced::shell(format!("set -e\n{script}")).envs(stack.environment());
    shell.bare().inside(&sandbox).run();
    assert!(sandbox.path("scaling.html").exists());
}

#[test]
fn the_baselines_and_the_rules_in_a_new_one_are_valid() {
    let job = work(&[WRITE_OUT]).run();
    let guide = Project::of(&[WRITE_OUT]).text();
    let rules = guide.lines().filter(|line| line.starts_with("# [[") || line.contains(" = "));
    let rules: String = rules.filter_map(|line| Some(format!("{}\n", line.strip_prefix("# ")?))).collect();
    for text in blocks("baseline.md", "toml").into_iter().chain([rules]) {
        let outcome = Project::with_text(&text).check(&job, &[]);
        assert!(
            outcome.stderr.is_empty() && outcome.stdout.contains("Missing evidence"),
            "{text}\n{outcome}"
        );
    }
}

#[test]
#[ignore = "needs actionlint"]
fn the_github_workflow_passes_actionlint() {
    let sandbox = Sandbox::new();
    sandbox.write("io.yml", &blocks("ci.md", "yaml")[0]);
    sandbox.tool("actionlint", ["io.yml"]).succeeds();
}

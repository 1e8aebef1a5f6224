//! The commands of a page run in order, in a folder of their own, and end and print as the page says.

use iotrace_tests::Sandbox;

use crate::exempt::is_exempt;
use crate::page::{Block, Page};
use crate::stage::{FIXTURE, Props, Stage};

/// A shell line, or a whole script.
pub(crate) struct Command {
    pub(crate) text: String,
    /// Lines that it must print, in this order but perhaps among others.
    shown: Vec<String>,
}

impl Command {
    pub(crate) fn all_on(page: &Page) -> Vec<Self> {
        page.blocks.iter().flat_map(|block| Self::all_in(block, page)).collect()
    }

    fn all_in(block: &Block, page: &Page) -> Vec<Self> {
        let Block { language, text } = block;
        match &language[..] {
            "sh" if text.starts_with("#!") => vec![Self::new(text)],
            "sh" => text.lines().filter(|line| !line.is_empty()).map(Self::new).collect(),
            "python" => vec![Self::new(&format!("python <<'END'\n{text}END"))],
            "console" => format!("\n{text}").split("\n$ ").skip(1).map(Self::with_output).collect(),
            "yaml" => steps(text).into_iter().map(Self::new).collect(),
            // Baselines are checked below, and queries in tests/darshan/fleet.rs.
            "toml" | "sql" | "rust" | "text" => Vec::new(),
            _ => panic!("{}: mark this block as sh, console or text:\n{text}", page.name),
        }
    }

    fn new(text: &str) -> Self {
        Self { text: text.into(), shown: Vec::new() }
    }

    fn with_output(session: &str) -> Self {
        let mut lines = session.lines().map(String::from);
        Self { text: lines.next().unwrap_or_default(), shown: lines.collect() }
    }

    /// 0, unless a comment says `exits with N`.
    fn status(&self) -> i32 {
        self.text.split_once("# exits with ").map_or(0, |(_, code)| code.parse().expect("a number ends it"))
    }

    fn run(&self, stage: &Stage) {
        let outcome = stage.shell(&self.text).exits(self.status());
        assert!(!outcome.stderr.contains("cannot be preloaded"), "{outcome}");
        let mut printed = outcome.stdout.lines();
        for line in &self.shown {
            assert!(printed.any(|printed| printed == line), "the docs show {line:?}\n{outcome}");
        }
    }
}

/// The shell lines of a workflow for GitHub or GitLab.
fn steps(workflow: &str) -> Vec<&str> {
    let mut steps = Vec::new();
    let mut key_depth = None;
    for line in workflow.lines() {
        let content = line.trim_start().trim_start_matches("- ");
        let depth = line.len() - content.len();
        if key_depth.is_some_and(|key_depth| depth > key_depth) {
            steps.push(content);
            continue;
        }
        let value = ["run:", "script:", "before_script:"].iter().find_map(|key| content.strip_prefix(key));
        key_depth = value.map(|_| depth);
        steps.extend(value.map(str::trim).filter(|value| !["", "|"].contains(value)));
    }
    steps
}

#[test]
fn every_command_runs_or_is_exempt() {
    let (props, mut commands_run) = (Props::make(), 0);
    for page in Page::all() {
        let stage = props.set();
        for command in Command::all_on(&page).iter().filter(|command| !is_exempt(&command.text)) {
            println!("{}: {}", page.name, command.text);
            command.run(&stage);
            commands_run += 1;
        }
    }
    assert_ne!(commands_run, 0);
}

#[test]
fn every_baseline_is_valid() {
    let blocks = Page::all().into_iter().flat_map(|page| page.blocks);
    let baselines: Vec<_> = blocks.filter(|block| block.language == "toml").collect();
    assert!(!baselines.is_empty());
    for baseline in baselines {
        let sandbox = Sandbox::new();
        sandbox.write("io.toml", &baseline.text);
        sandbox.write("job.iotrace", FIXTURE);
        // It is another job's, so the verdict is of no interest. A mistake in it would be named on stderr.
        let outcome = sandbox.cli(["check", "job.iotrace", "--baseline", "io.toml"]);
        assert!(outcome.stderr.is_empty() && !outcome.stdout.is_empty(), "{}\n{outcome}", baseline.text);
    }
}

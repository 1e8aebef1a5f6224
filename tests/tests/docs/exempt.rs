//! The commands in the docs that are not run. Their flags and paths are still checked.

use crate::assert_none;
use crate::commands::Command;
use crate::page::Page;

/// What such a command contains, and why it can't run here.
const EXEMPT: &[(&str, &str)] = &[
    ("scripts/", "it builds the checkout or runs these tests; .ci/run calls it"),
    ("bench/run", "a benchmark takes minutes"),
    ("cargo install", "scripts/test-packages tests it"),
    ("pip install", "scripts/test-packages tests it"),
    ("-linux.tar.gz", "scripts/test-packages tests it"),
    ("apt-get", "it changes the system"),
    ("install -d", "it needs the site's group"),
    ("srun", "it needs Slurm"),
];

pub(crate) fn is_exempt(command: &str) -> bool {
    EXEMPT.iter().any(|(part, _)| command.contains(part))
}

#[test]
fn every_exemption_is_needed() {
    let commands: Vec<_> = Page::all().iter().flat_map(Command::all_on).collect();
    let unused = EXEMPT.iter().filter(|(part, _)| !commands.iter().any(|shown| shown.text.contains(part)));
    assert_none(unused.map(|(part, reason)| format!("no command has `{part}` ({reason})")));
}

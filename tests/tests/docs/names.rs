//! The commands, flags and files that the docs name exist, also where nothing is run: in sentences and tables.

use std::collections::BTreeMap;

use iotrace_tests::{Sandbox, repository};

use crate::assert_none;
use crate::commands::Command;
use crate::page::Page;

/// A word that starts with one of these is a path in the checkout.
const TOP_FOLDERS: [&str; 9] =
    [".ci/", "bench/", "crates/", "examples/", "fuzz/", "packaging/", "python/", "scripts/", "tests/"];

/// The help of each command of `iotrace`, by its name.
fn helps() -> BTreeMap<String, String> {
    let sandbox = Sandbox::new();
    let help = sandbox.cli(["--help"]).succeeds().stdout;
    let list = help.lines().skip_while(|&line| line != "Commands:").take_while(|line| !line.is_empty());
    let names = list.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let names = names.filter(|name| !["", "help"].contains(name));
    assert!(names.clone().any(|name| name == "run"), "{help}");
    names.map(|name| (name.into(), sandbox.cli([name, "--help"]).succeeds().stdout)).collect()
}

fn words(code: &str) -> Vec<&str> {
    let words = code.split(|letter: char| letter.is_whitespace() || "[](,\"".contains(letter));
    words.filter(|word| !word.is_empty()).collect()
}

/// What `judge` finds wrong with each command and span of code, with the place.
fn faults(judge: impl Fn(&[&str]) -> Vec<String>) -> Vec<String> {
    let mut judged = 0;
    let mut faults = Vec::new();
    for page in Page::all() {
        let commands = Command::all_on(&page).into_iter().map(|command| command.text);
        for code in commands.chain(page.spans) {
            for line in code.lines().map(|line| line.split(" # ").next().unwrap_or(line)) {
                let found = judge(&words(line));
                judged += 1;
                faults.extend(found.iter().map(|fault| format!("{}: `{line}`: {fault}", page.name)));
            }
        }
    }
    assert_ne!(judged, 0);
    faults
}

#[test]
fn every_command_and_flag_exists() {
    let helps = helps();
    let judge = |call: &[&str]| match call {
        [name, rest @ ..] if name.chars().all(|letter| letter.is_ascii_lowercase()) => {
            let Some(help) = helps.get(*name) else { return vec![format!("there is no command {name}")] };
            let own = rest.iter().take_while(|word| !["--", "|", "&&"].contains(word));
            let flags = own.filter(|word| word.starts_with('-')).map(|flag| flag.trim_end_matches(')'));
            flags.filter(|flag| !words(help).contains(flag)).map(|flag| format!("no flag {flag}")).collect()
        }
        _ => Vec::new(),
    };
    assert_none(faults(|words| {
        // Sentences also name a command without the program, as in `baseline --update`. `install` is also coreutils'.
        let is_bare = words.first().is_some_and(|first| helps.contains_key(*first) && *first != "install");
        let after_program =
            (1..words.len()).filter(|&at| words[at - 1].rsplit('/').next() == Some("iotrace"));
        is_bare.then_some(0).into_iter().chain(after_program).flat_map(|at| judge(&words[at..])).collect()
    }));
}

#[test]
fn every_path_in_the_checkout_exists() {
    assert_none(faults(|words| {
        let paths = words.iter().filter(|word| TOP_FOLDERS.iter().any(|folder| word.starts_with(folder)));
        let missing = paths.filter(|path| !repository().join(path.trim_end_matches('…')).exists());
        missing.map(|path| format!("there is no {path}")).collect()
    }));
}

#[test]
fn the_reference_has_every_command() {
    let spans = Page::read("docs/reference.md").spans;
    assert_none(
        helps().into_keys().filter(|name| !spans.iter().any(|span| words(span).first() == Some(&&name[..]))),
    );
}

//! The pages on reading results and the reference say what the command does.

use std::fs;

use iotrace_tests::{Sandbox, cli_path, repository};

fn page(name: &str) -> String {
    fs::read_to_string(repository().join("docs").join(name)).unwrap()
}

fn beside_the_fixture() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("job.iotrace", fs::read(repository().join("tests/fixtures/log-v1.iotrace")).unwrap());
    sandbox
}

#[test]
fn the_commands_shown_print_the_lines_shown() {
    let (page, sandbox) = (page("results.md"), beside_the_fixture());
    let sessions: Vec<_> =
        page.split("```").filter_map(|block| block.strip_prefix("console\n$ iotrace ")).collect();
    assert!(sessions.len() >= 4);
    for session in sessions {
        let (arguments, shown) = session.split_once('\n').unwrap();
        let line = format!(r#"TZ=UTC "$0" {arguments}"#);
        let printed = sandbox.tool("sh", ["-c", &line, cli_path().to_str().unwrap()]).succeeds().stdout;
        assert!(printed.contains(shown), "iotrace {arguments} prints\n{printed}");
    }
}

#[test]
fn the_reference_has_every_command() {
    let (page, help) = (page("reference.md"), Sandbox::new().cli(["--help"]).succeeds().stdout);
    let listed = help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let commands = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    for command in commands.filter(|command| !["", "help"].contains(command)) {
        assert!(page.contains(&format!("| `{command}")), "{command} is not in the reference");
    }
}

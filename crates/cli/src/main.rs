//! The `iotrace` command.

mod commands;
mod input;
mod installation;
mod memory;
mod output;
mod paths;
mod settings;
mod state;
mod threads;
mod users;

use std::process::ExitCode;

use clap::Parser;

const EXAMPLES: &str = "\
Examples:
  iotrace run -- mpirun -np 4 ./app    Trace a job and show its summary
  iotrace summary                      Show the newest job in this folder again

Exit status: 0 yes, 1 no (a regression, a difference), 2 trouble.";

/// Find out what I/O a job did, why it was slow, and whether that got worse
#[derive(Parser)]
#[command(name = "iotrace", version, after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    Cli::parse().command.run().unwrap_or_else(|error| {
        output::error(format_args!("{error:#}"));
        ExitCode::from(output::TROUBLE)
    })
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn every_command_is_well_formed_and_has_an_example() {
        super::Cli::command().debug_assert();
        assert!(super::Cli::command().has_subcommands());
        for command in super::Cli::command().get_subcommands() {
            let (name, help) = (command.get_name(), command.get_after_help().unwrap_or_default().to_string());
            let examples = help.split_once("Example").map_or("", |(_, examples)| examples);
            assert!(examples.contains(&format!("iotrace {name}")), "{name}");
            assert!(
                help.lines().all(|line| line.len() <= 100),
                "the help of {name} would be wrapped in a pipe"
            );
        }
    }
}

//! The `iotrace` command.

mod commands;
mod input;
mod output;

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

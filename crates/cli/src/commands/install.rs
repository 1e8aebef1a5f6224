//! `iotrace install`: the full tree under a prefix.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::CommandFactory;

use crate::installation::tree;
use crate::output;
use crate::paths::shown;

/// Install this binary with its library, link-time files, module file, man pages and completions
#[derive(clap::Args)]
#[command(after_help = "Example:\n  iotrace install --prefix ~/.local")]
pub(crate) struct Args {
    /// The folder that gets bin/, lib/ and share/. All hosts of a job must see it
    #[arg(long, value_name = "DIR")]
    prefix: PathBuf,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let prefix = std::path::absolute(&args.prefix)?;
    tree::lay_out(&prefix, crate::Cli::command().disable_help_subcommand(true))?;
    output::note(format_args!("installed in {}. Put its bin folder on your PATH", shown(&prefix)));
    Ok(ExitCode::SUCCESS)
}

//! The commands. Each is a module with its `Args` and a `run`, and one line in the list below.

mod baseline;
mod check;
mod diagnose;
mod diff;
mod export;
mod parse;
mod report;
mod scale;
mod summary;

use std::process::ExitCode;

macro_rules! commands {
    ($($name:ident => $module:ident,)*) => {
        #[derive(clap::Subcommand)]
        pub(crate) enum Command {
            $($name($module::Args),)*
        }

        impl Command {
            pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
                match self {
                    $(Self::$name(args) => $module::run(args),)*
                }
            }
        }
    };
}

// In the order of `iotrace --help`.
commands! {
    Summary => summary,
    Diagnose => diagnose,
    Report => report,
    Parse => parse,
    Export => export,
    Diff => diff,
    Baseline => baseline,
    Check => check,
    Scale => scale,
}

//! The commands. Each is a module with its `Args` and a `run`, and one line in the list below.

mod baseline;
mod check;
mod config;
mod diagnose;
mod diff;
mod doctor;
mod export;
mod install;
mod jobs;
mod merge;
mod parse;
mod recover;
mod report;
mod run;
mod scale;
mod summary;
mod top;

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
    Run => run,
    Summary => summary,
    Diagnose => diagnose,
    Report => report,
    Parse => parse,
    Export => export,
    Diff => diff,
    Baseline => baseline,
    Check => check,
    Scale => scale,
    Jobs => jobs,
    Top => top,
    Recover => recover,
    Merge => merge,
    Doctor => doctor,
    Config => config,
    Install => install,
}

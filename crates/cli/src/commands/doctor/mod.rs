//! `iotrace doctor`: what would be seen or missed, before a job is run.

mod checks;
mod executable;
mod setup;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use iotrace_render::style::{BAD, FAINT, GOOD, paint};
use serde::Serialize;

use crate::output::{self, Format};
use executable::Executable;

const EXAMPLES: &str = "\
Examples:
  iotrace doctor          Check the installation and the settings
  iotrace doctor ./app    Also say what would be seen of this program, without running it

Exit status: 0 if all is well, 1 if there is a problem, 2 if the program can't be examined.";

/// Say beforehand what would be seen or missed, and what to do about it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A path, or a name on the PATH. For a script, its interpreter is examined
    program: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Check {
    code: &'static str,
    ok: bool,
    message: String,
    remedy: Option<&'static str>,
}

impl Check {
    fn fine(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, ok: true, message: message.into(), remedy: None }
    }

    fn problem(code: &'static str, message: impl Into<String>, remedy: &'static str) -> Self {
        Self { code, ok: false, message: message.into(), remedy: Some(remedy) }
    }
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let program = args.program.as_deref().map(Executable::find).transpose()?;
    let mut checks = setup::checks();
    checks.extend(program.iter().flat_map(checks::of));
    let ok = checks.iter().all(|check| check.ok);
    if args.format.json {
        output::json(&serde_json::json!({ "ok": ok, "checks": checks }))?;
    } else {
        output::print(|out| checks.iter().try_for_each(|check| print(check, out)))?;
    }
    Ok(if ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn print(check: &Check, out: &mut dyn Write) -> io::Result<()> {
    let Some(remedy) = check.remedy else {
        return writeln!(out, "{}  {}", paint(GOOD, "ok     "), check.message);
    };
    writeln!(
        out,
        "{}  {} {}",
        paint(BAD, "problem"),
        check.message,
        paint(FAINT, format_args!("[{}]", check.code))
    )?;
    writeln!(out, "         Remedy: {remedy}")
}

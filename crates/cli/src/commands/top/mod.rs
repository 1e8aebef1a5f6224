//! `iotrace top`: running jobs, live.

mod counter_file;
mod prometheus;
mod screen;
mod watch;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use iotrace_analysis::activity::Order;
use iotrace_render::activity::{Window, tables};

use self::watch::Watch;
use crate::input::Filters;
use crate::output::{self, Format};

/// What `--once` prints at most; `--json` has every row.
const PAGE: Window = Window { width: 200, height: 200, filter: "" };

/// Show the I/O of your running jobs on this host, and calls that are blocked
#[derive(clap::Args)]
#[command(after_help = "\
Keys: b r w c t n sort by bytes per second, reads, writes, calls, total or name; / filters; q quits.

Examples:
  iotrace top
  iotrace top --once --json --path /scratch
  iotrace top --prometheus > iotrace.tmp && mv iotrace.tmp iotrace.prom")]
pub(crate) struct Args {
    /// Print the rates of one interval and exit, as when the output is not a terminal
    #[arg(long)]
    once: bool,
    /// Print this host's counters by job, user and mount in Prometheus's text format. Root gets all users'
    #[arg(long, conflicts_with_all = ["json", "Filters"])]
    prometheus: bool,
    /// Seconds between two looks
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = seconds)]
    interval: Duration,
    /// Show calls that have not returned after this many seconds
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = seconds)]
    blocked: Duration,
    /// What to sort by
    #[arg(long, value_name = "KEY", default_value = "rate", ignore_case = true, value_parser = order())]
    sort: Order,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    filters: Filters,
}

/// Each order with its name and its key.
const ORDERS: [(Order, &str, char); 6] = [
    (Order::Rate, "rate", 'b'),
    (Order::Read, "read", 'r'),
    (Order::Write, "write", 'w'),
    (Order::Calls, "calls", 'c'),
    (Order::Total, "total", 't'),
    (Order::Name, "name", 'n'),
];

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    if args.prometheus {
        prometheus::print()?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut watch = Watch::new(args.filters.selection()?, args.blocked);
    if !args.once && !args.format.json && io::stdout().is_terminal() {
        screen::show(watch, args.interval, args.sort)?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut activity = watch.look()?;
    if !activity.processes.is_empty() {
        std::thread::sleep(args.interval);
        activity = watch.look()?;
    }
    activity.sort(args.sort);
    if args.format.json {
        output::json(&activity)?;
    } else {
        output::print(|out| tables(&activity, PAGE).iter().try_for_each(|table| writeln!(out, "{table}")))?;
    }
    if activity.processes.is_empty() {
        output::note(watch.why_empty());
    }
    crate::state::mention_recoverable();
    Ok(ExitCode::SUCCESS)
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.01..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected from 0.01 to 86400 seconds")
}

fn order() -> impl TypedValueParser<Value = Order> {
    PossibleValuesParser::new(ORDERS.map(|(_, name, _)| name)).map(|typed| {
        let found = ORDERS.into_iter().find(|(_, name, _)| typed.eq_ignore_ascii_case(name));
        found.expect("it is one of the possible values").0
    })
}

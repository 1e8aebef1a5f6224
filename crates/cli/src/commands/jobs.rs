//! `iotrace jobs`: which jobs, users or programs weigh on the file system.

use std::convert::Infallible;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};

use anyhow::{bail, ensure};
use iotrace_analysis::fleet::{Grouping, Listing, Query, Ranking, RankingEntry, SortKey};
use iotrace_analysis::logs::{self, JobLabel};
use iotrace_analysis::units::{count, counted};
use iotrace_render::fleet;

use crate::input::{self, Filters, Fleet, OnDamage, moment};
use crate::output::{self, Format};
use crate::{threads, users};

const DEFAULT_TOP: usize = 20;

const AFTER_HELP: &str = "\
A TIME is a local date (2026-03-14), with a time (2026-03-14T09:30), or so long ago (12h, 7d, 4w).

Examples:
  iotrace jobs /shared/iotrace --since 7d --sort at-stake    Where a fix would save the most
  iotrace jobs /shared/iotrace --by user --sort metadata     Whom to call";

/// List and rank jobs, users or programs, and show whose I/O got worse
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Args {
    /// Folders of .iotrace and .darshan logs, searched at any depth [default: the log folder]
    #[arg(value_name = "FOLDER")]
    folders: Vec<PathBuf>,
    /// What to rank by
    #[arg(long, value_name = "KEY", default_value = "io-time", ignore_case = true)]
    sort: Sort,
    /// Only jobs that ran at or after this time
    #[arg(long, value_name = "TIME", value_parser = moment::first)]
    since: Option<i64>,
    /// Only jobs that ran before this time, or on this date
    #[arg(long, value_name = "TIME", value_parser = moment::last)]
    until: Option<i64>,
    /// Only the jobs of these users, by name or number
    #[arg(long = "user", value_name = "USER", value_delimiter = ',')]
    users: Vec<String>,
    /// Add up the jobs of each user or program
    #[arg(long, value_name = "UNIT", ignore_case = true)]
    by: Option<By>,
    /// How many rows to show [default: 20, and with --json all]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    filters: Filters,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Sort {
    /// Read and written
    Bytes,
    /// Added up over ranks and threads
    IoTime,
    /// Opens, stats and other calls that move no data
    Metadata,
    /// The node-hours that the findings could save
    AtStake,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum By {
    User,
    Program,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let query = args.query()?;
    let (listing, skipped) = rank(&args, &query)?;
    if args.format.json {
        output::print_plain(|out| fleet::json(&listing, query.by, out))?;
    } else if listing.job_count > 0 {
        output::print(|out| fleet::text(&listing, &query, out))?;
    }
    explain(&args, &listing, &query, skipped);
    Ok(ExitCode::SUCCESS)
}

/// Also returns how many files were skipped.
fn rank(args: &Args, query: &Query) -> anyhow::Result<(Listing, i64)> {
    let selection = args.filters.selection()?;
    let is_named =
        |uid: u32, user: &String| user.parse() == Ok(uid) || *users::name_of(uid) == *user.as_bytes();
    let wanted =
        |job: &JobLabel| args.users.is_empty() || args.users.iter().any(|user| is_named(job.uid, user));
    let fleet = match &args.folders[..] {
        [] => Fleet::of(input::logs_in_log_folder()?, &wanted, OnDamage::Skip),
        folders => Fleet::of(logs::under_each(folders)?, &wanted, OnDamage::Skip),
    };
    let ranking = Mutex::new(Ranking::new(query));
    let loaded = threads::on_each(|| {
        let mut loaded = 0;
        let Ok(()) = fleet.each::<Infallible>(&selection, |job, origin| {
            loaded += 1;
            if let Some(entry) = RankingEntry::of(job, origin, query) {
                ranking.lock().unwrap_or_else(PoisonError::into_inner).add(entry);
            }
            Ok(())
        });
        loaded
    });
    let skipped = fleet.finish();
    if skipped > 0 && args.users.is_empty() && loaded.iter().sum::<usize>() == 0 {
        bail!("no log could be read");
    }
    Ok((ranking.into_inner().unwrap_or_else(PoisonError::into_inner).finish(), skipped))
}

fn explain(args: &Args, listing: &Listing, query: &Query, skipped: i64) {
    let (shown, all, noun) = match query.by {
        None => (listing.rows.len(), listing.job_count, "job"),
        Some(Grouping::User) => (listing.groups.len(), listing.group_count, "user"),
        Some(Grouping::Program) => (listing.groups.len(), listing.group_count, "program"),
    };
    if all == 0 {
        output::note("no job matches --since, --until and --user");
    } else if shown < all {
        output::note(format_args!(
            "these are {} of {}; --top N shows more",
            count(shown as i64),
            counted(all as i64, noun)
        ));
    }
    if !args.format.json && listing.worse.len() > query.most_rows {
        output::note(format_args!(
            "{} did worse in all; the newest are shown",
            counted(listing.worse.len() as i64, "job")
        ));
    }
    if skipped > 0 {
        output::note(format_args!("skipped {}", counted(skipped, "file")));
    }
}

impl Args {
    fn query(&self) -> anyhow::Result<Query> {
        let window = self.since.unwrap_or(i64::MIN)..self.until.unwrap_or(i64::MAX);
        ensure!(!window.is_empty(), "--since must be earlier than --until");
        let sort = match self.sort {
            Sort::Bytes => SortKey::Bytes,
            Sort::IoTime => SortKey::IoTime,
            Sort::Metadata => SortKey::Metadata,
            Sort::AtStake => SortKey::AtStake,
        };
        let by = self.by.map(|by| match by {
            By::User => Grouping::User,
            By::Program => Grouping::Program,
        });
        let most_rows = self.top.unwrap_or(if self.format.json { usize::MAX } else { DEFAULT_TOP });
        Ok(Query { sort, by, window, most_rows })
    }
}

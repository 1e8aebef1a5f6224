//! Progress bars. They are on stderr, only if that is a terminal, and each goes away when it is dropped.

use std::io::{self, IsTerminal};
use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use iotrace_analysis::Job;
use rustix::fs::{FileType, fstat};

const TICK: Duration = Duration::from_millis(100);

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// For work that can't tell how far it has got.
pub(crate) fn spinner(doing: &'static str) -> ProgressBar {
    if BARS.is_hidden() {
        return ProgressBar::hidden();
    }
    let bar = BARS.add(ProgressBar::hidden()).with_style(style("{spinner} {msg} {elapsed}"));
    let bar = bar.with_message(doing).with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(TICK);
    bar
}

/// A bar that the caller moves on. The steps are counted only if it shows.
pub(crate) fn steps(doing: &'static str, count: impl FnOnce() -> usize) -> ProgressBar {
    let bar = spinner(doing);
    if !bar.is_hidden()
        && let count @ 2.. = count()
    {
        bar.set_length(count as u64);
        bar.set_style(style("{spinner} {msg} {bar:30} {percent}% {elapsed}"));
    }
    bar
}

/// Does `work` under a bar that moves as it goes through the jobs. `items` tells how many records and events of a
/// job that will be.
pub(crate) fn through<T>(
    doing: &'static str,
    jobs: &[Job],
    items: impl Fn(&Job) -> usize,
    work: impl FnOnce() -> T,
) -> T {
    let bar = steps(doing, || jobs.iter().map(items).sum());
    for job in jobs.iter().filter(|_| !bar.is_hidden()) {
        let bar = bar.downgrade();
        job.observe(move |items| bar.upgrade().iter().for_each(|bar| bar.inc(items)));
    }
    work()
}

/// Like [`through`], for work that goes through all records so many times.
pub(crate) fn passes<T>(doing: &'static str, jobs: &[Job], passes: usize, work: impl FnOnce() -> T) -> T {
    through(doing, jobs, |job| passes * job.record_count(), work)
}

/// Takes the bars off the screen while `print` writes there.
pub(super) fn suspend(print: impl FnOnce()) {
    BARS.suspend(print);
}

/// Ends all bars if results may reach the screen too, directly or through a pager or a filter.
pub(crate) fn make_way_for_stdout() {
    let is_kept =
        |mode| matches!(FileType::from_raw_mode(mode), FileType::RegularFile | FileType::CharacterDevice);
    if io::stdout().is_terminal() || !fstat(io::stdout()).is_ok_and(|stat| is_kept(stat.st_mode)) {
        // A terminal that is gone shows no bar either.
        let _ = BARS.clear();
        BARS.set_draw_target(ProgressDrawTarget::hidden());
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid")
}

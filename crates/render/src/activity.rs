//! Running jobs as three tables.

use iotrace_analysis::activity::{Activity, ActivityRow, Blocked};

use crate::table::Table;
use crate::units::{self, bytes, count, duration, known, rate};

/// What the columns before a file's name take, at most.
const FIGURES_WIDTH: usize = 54;
const MIN_NAME_WIDTH: usize = 20;

/// How much there is room for, and which rows are wanted.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    pub width: usize,
    pub height: usize,
    /// Only rows whose job, pid or name holds this text.
    pub filter: &'a str,
}

/// The blocked calls, if any, the processes and the files. Together, with an empty line after each, they fit.
pub fn tables(activity: &Activity, window: Window) -> Vec<Table> {
    let wanted = |fields: [String; 3]| fields.iter().any(|field| field.contains(window.filter));
    let row = |row: &&ActivityRow| wanted([row.job_id.to_string(), known(row.pid), row.name.to_string()]);
    let call =
        |call: &&Blocked| wanted([call.job_id.to_string(), call.pid.to_string(), known(call.file.as_ref())]);
    let name_width = window.width.saturating_sub(FIGURES_WIDTH).max(MIN_NAME_WIDTH);

    let mut room = window.height;
    let mut take_rows = |parts: usize, rows: usize| {
        let shown = rows.min((room / parts).saturating_sub(2));
        room = room.saturating_sub(if rows > 0 { shown + 2 } else { 0 });
        shown
    };
    let blocked: Vec<_> = activity.blocked.iter().filter(call).collect();
    let processes: Vec<_> = activity.processes.iter().filter(row).collect();
    let files: Vec<_> = activity.files.iter().filter(row).take(window.height).collect();
    let blocked = &blocked[..take_rows(3, blocked.len())];
    let processes = &processes[..take_rows(if files.is_empty() { 1 } else { 2 }, processes.len())];
    let files = &files[..take_rows(1, files.len())];

    let tables = [
        (!blocked.is_empty()).then(|| blocked_table(blocked, name_width)),
        (!processes.is_empty()).then(|| process_table(processes)),
        (!files.is_empty()).then(|| file_table(files, name_width)),
    ];
    tables.into_iter().flatten().collect()
}

fn blocked_table(calls: &[&Blocked], name_width: usize) -> Table {
    let mut table = Table::new([">Blocked", ">Pid", ">Rank", "In", "File"]);
    for call in calls {
        let file = units::shorten(&known(call.file.as_ref()), name_width);
        let what = format!("{} {}", call.layer, call.call);
        table.styled_row(
            crate::style::WARNING,
            [duration(call.nanos), call.pid.to_string(), known(call.rank), what, file],
        );
    }
    table
}

const FIGURES: [&str; 5] = [">Read/s", ">Write/s", ">Calls/s", ">Read", ">Written"];

fn figures(row: &ActivityRow) -> [String; 5] {
    let (read, written) = (rate(row.read_bytes_per_second), rate(row.written_bytes_per_second));
    [
        read,
        written,
        count(row.calls_per_second.round() as i64),
        bytes(row.bytes_read),
        bytes(row.bytes_written),
    ]
}

fn process_table(rows: &[&ActivityRow]) -> Table {
    let mut table = Table::new(FIGURES.into_iter().chain([">Pid", ">Rank", "Program", "Job"]));
    for row in rows {
        table.row(figures(row).into_iter().chain([
            known(row.pid),
            known(row.rank),
            row.name.to_string(),
            row.job_id.to_string(),
        ]));
    }
    table
}

fn file_table(rows: &[&ActivityRow], name_width: usize) -> Table {
    let mut table = Table::new(FIGURES.into_iter().chain(["File"]));
    for row in rows {
        table.row(figures(row).into_iter().chain([units::shorten(&row.name.to_string(), name_width)]));
    }
    table
}

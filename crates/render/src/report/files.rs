//! The table of files and datasets.

use iotrace_analysis::layers;
use iotrace_analysis::report::{FileRow, Report};

use super::words;
use crate::html::{Cell, Row, Section, Table};
use crate::units::{bytes, count, counted, duration};

const HEADINGS: [&str; 10] =
    ["Name", "Layer", "Names", "Ranks", "Reads", "Read", "Writes", "Written", "Other calls", "Time"];

/// Of the `room` bytes that its rows leave, members take up to half, and further names the rest.
pub(super) fn section(report: &Report, room: usize) -> Section {
    let files = &report.files;
    let mut room = room.saturating_sub(files.rows.iter().map(|file| row(file).len()).sum());
    let member_bytes = |each: usize| -> usize {
        files
            .rows
            .iter()
            .flat_map(|file| file.members.iter().take(each))
            .map(|member| row(member).len())
            .sum()
    };
    let mut each = files.rows.iter().map(|file| file.members.len()).max().unwrap_or(0);
    while member_bytes(each) > room / 2 {
        each = each * 9 / 10;
    }
    room -= member_bytes(each);

    let mut whole = |file: &FileRow| {
        if file.members.is_empty() && file.other_names.is_empty() && file.names == 1 {
            return row(file);
        }
        let (members, others) = file.members.split_at(each.min(file.members.len()));
        let names = others.iter().map(|member| &member.name).chain(&file.other_names).map(String::as_str);
        row(file).holding(members.iter().map(row).collect(), names.collect(), file.names as usize, &mut room)
    };
    let mut table = Table::new(HEADINGS).searchable().relative_to(&report.outline.summary.directory);
    files.rows.iter().for_each(|file| table.push_row(whole(file)));
    files.left_over.iter().for_each(|pool| table.push_last(whole(pool)));
    let note = "A star stands for what differs within a series. Members that stand out have rows of their own, and are \
                not in their series' figures. Times are added up over ranks and threads.";
    Section::new("Files").note(note).with_all(table.filled()).or_say(words::no_io(&report.outline))
}

fn row(file: &FileRow) -> Row {
    let totals = file.totals;
    Row::new([
        match &file.name[..] {
            "" => Cell::text(format!("The rest: {}", counted(file.names, "name"))),
            name => Cell::name(name),
        },
        Cell::label(layers::title(totals.layer)),
        Cell::amount(file.names, count),
        Cell::amount(file.ranks, count),
        Cell::amount(totals.reads, count),
        Cell::amount(totals.bytes_read, bytes),
        Cell::amount(totals.writes, count),
        Cell::amount(totals.bytes_written, bytes),
        Cell::amount(file.other_calls, count),
        Cell::amount(totals.nanos(), duration),
    ])
}

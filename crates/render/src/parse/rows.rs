//! One tab-separated row for each counter of each record.

use std::io::{self, Write};

use iotrace_analysis::{Job, overview};
use iotrace_counters::{Layer, Text};
use iotrace_logfmt::{Mount, Run};

use super::value::Value;
use super::{header, lustre};

const HEATMAP: &str = "HEATMAP";

/// The rows of one record, which differ only in the counter and its value.
#[derive(Default)]
pub(super) struct Rows {
    before: Vec<u8>,
    after: Vec<u8>,
    text: Vec<u8>,
}

impl Rows {
    fn begin(&mut self, module: &str, rank: i64, id: u64, name: &Text, run: &Run) {
        self.before = format!("{module}\t{rank}\t{id}\t").into_bytes();
        self.after = match mount_of(run, name) {
            Some(mount) => format!("\t{name}\t{}\t{}\n", mount.point, mount.fs_type).into_bytes(),
            None => format!("\t{name}\tUNKNOWN\tUNKNOWN\n").into_bytes(),
        };
        self.text.clear();
    }

    pub(super) fn push(&mut self, counter: &str, value: Value) {
        self.row([counter, ""], |text| value.push_to(text));
    }

    pub(super) fn push_word(&mut self, counter: &str, word: &str) {
        self.row([counter, ""], |text| text.extend_from_slice(word.as_bytes()));
    }

    /// A row for each value, whose counter is `prefix` and its index.
    pub(super) fn push_list(&mut self, prefix: &str, values: &[i64]) {
        for (index, &value) in values.iter().enumerate() {
            self.row([prefix, itoa::Buffer::new().format(index)], |text| Value::Integer(value).push_to(text));
        }
    }

    fn row(&mut self, counter: [&str; 2], push_value: impl FnOnce(&mut Vec<u8>)) {
        self.text.extend_from_slice(&self.before);
        counter.iter().for_each(|part| self.text.extend_from_slice(part.as_bytes()));
        self.text.push(b'\t');
        push_value(&mut self.text);
        self.text.extend_from_slice(&self.after);
    }
}

/// darshan-parser takes any mount point that a name starts with, even `/home` for `/home2`, and the first of equals.
fn mount_of<'a>(run: &'a Run, name: &[u8]) -> Option<&'a Mount> {
    if !run.is_from_darshan() {
        return run.info.mount_of(name);
    }
    let candidates = run.info.mounts.iter().rev().filter(|mount| name.starts_with(&mount.point));
    candidates.max_by_key(|mount| mount.point.len())
}

pub(super) fn write(job: &Job, run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let (start, mut rows) = (run.start(), Rows::default());
    for layer in Layer::all() {
        if layer == Layer::STDIO {
            write_striping(job, run, &mut rows, out)?;
        }
        let columns = super::columns(run, layer);
        if columns.is_empty() || !job.selection().has_layer(layer) {
            continue;
        }
        let records = job.records_where(run, |record| record.layer == layer);
        for (index, record) in records.enumerate() {
            if index == 0 {
                write_heading(layer.module(), out)?;
            }
            rows.begin(layer.module(), record.rank.number(), record.id, &record.name, run);
            columns.iter().for_each(|column| rows.push(&column.name, Value::of(run, start, &record, column)));
            out.write_all(&rows.text)?;
        }
    }
    write_heatmaps(job, run, &mut rows, out)
}

fn write_striping(job: &Job, run: &Run, rows: &mut Rows, out: &mut dyn Write) -> io::Result<()> {
    for (index, file) in job.striping_of(run).enumerate() {
        if index == 0 {
            write_heading(lustre::MODULE, out)?;
        }
        rows.begin(lustre::MODULE, file.rank, file.id, &file.name, run);
        lustre::push(file, rows);
        out.write_all(&rows.text)?;
    }
    Ok(())
}

fn write_heatmaps(job: &Job, run: &Run, rows: &mut Rows, out: &mut dyn Write) -> io::Result<()> {
    for (index, (rank, map)) in overview::heatmaps(job, run).enumerate() {
        if index == 0 {
            write_heading(HEATMAP, out)?;
        }
        let (id, name) = iotrace_darshan::heatmap_identity(map.layer);
        rows.begin(HEATMAP, rank.into(), id, &name.into(), run);
        rows.push("HEATMAP_F_BIN_WIDTH_SECONDS", Value::Nanos(map.bin_nanos));
        rows.push_list("HEATMAP_READ_BIN_", &map.read);
        rows.push_list("HEATMAP_WRITE_BIN_", &map.written);
        out.write_all(&rows.text)?;
    }
    Ok(())
}

fn write_heading(module: &str, out: &mut dyn Write) -> io::Result<()> {
    header::write_module(module, out)?;
    writeln!(out, "#<module>\t<rank>\t<record id>\t<counter>\t<value>\t<file name>\t<mount pt>\t<fs type>")
}

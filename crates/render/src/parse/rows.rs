//! One tab-separated row for each counter of each record.

use std::io::{self, Write};

use iotrace_analysis::{Job, overview};
use iotrace_counters::{Heatmap, Layer, Rank, Text};
use iotrace_logfmt::{Run, RunInfo};

use super::header;
use crate::value::Value;

const HEATMAP: &str = "HEATMAP";

/// The rows of one record, which differ only in the counter and its value.
#[derive(Default)]
pub(super) struct Rows {
    before: Vec<u8>,
    after: Vec<u8>,
    text: Vec<u8>,
}

impl Rows {
    pub(super) fn begin(&mut self, module: &str, rank: Rank, id: u64, name: &Text, info: &RunInfo) {
        self.before = format!("{module}\t{}\t{id}\t", rank.number()).into_bytes();
        self.after = match info.mount_of(name) {
            Some(mount) => format!("\t{name}\t{}\t{}\n", mount.point, mount.fs_type).into_bytes(),
            None => format!("\t{name}\tUNKNOWN\tUNKNOWN\n").into_bytes(),
        };
        self.text.clear();
    }

    pub(super) fn push(&mut self, counter: &str, value: Value) {
        self.text.extend_from_slice(&self.before);
        self.text.extend_from_slice(counter.as_bytes());
        self.text.push(b'\t');
        value.push_to(&mut self.text);
        self.text.extend_from_slice(&self.after);
    }
}

pub(super) fn write(job: &Job, run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let (start, mut rows) = (run.start(), Rows::default());
    for layer in Layer::ALL {
        let columns = super::columns(run, layer);
        if columns.is_empty() || !job.selection().has_layer(layer) {
            continue;
        }
        for (index, record) in job.records_of(run).filter(|record| record.layer == layer).enumerate() {
            if index == 0 {
                write_heading(layer.module(), out)?;
            }
            rows.begin(layer.module(), record.rank, record.id, &record.name, &run.info);
            columns.iter().for_each(|column| rows.push(&column.name, Value::of(run, start, &record, column)));
            out.write_all(&rows.text)?;
        }
    }
    for (index, (rank, map)) in heatmaps(job, run).enumerate() {
        if index == 0 {
            write_heading(HEATMAP, out)?;
        }
        let name = Text::from(format!("heatmap:{}", map.layer.prefix().trim_end_matches('_')));
        rows.begin(HEATMAP, Rank::One(rank), iotrace_counters::Record::id_of(&name), &name, &run.info);
        rows.push("HEATMAP_F_BIN_WIDTH_SECONDS", Value::Nanos(map.bin_nanos));
        for (direction, bins) in [("READ", &map.read), ("WRITE", &map.written)] {
            for (bin, &bytes) in bins.iter().enumerate() {
                rows.push(&format!("HEATMAP_{direction}_BIN_{bin}"), Value::Integer(bytes));
            }
        }
        out.write_all(&rows.text)?;
    }
    Ok(())
}

/// None under a filter by path, since they cover all files.
pub(super) fn heatmaps<'a>(job: &'a Job, run: &'a Run) -> impl Iterator<Item = (u32, Heatmap)> {
    let selection = job.selection();
    overview::heatmaps(run).filter(move |(rank, map)| {
        !selection.is_by_path() && selection.has_layer(map.layer) && selection.has_rank(Rank::One(*rank))
    })
}

fn write_heading(module: &str, out: &mut dyn Write) -> io::Result<()> {
    header::write_module(module, out)?;
    writeln!(out, "#<module>\t<rank>\t<record id>\t<counter>\t<value>\t<file name>\t<mount pt>\t<fs type>")
}

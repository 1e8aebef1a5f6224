//! All tables as one JSON document, in which each job holds its rows of the others, one to a line.

use std::io::{self, Write};

use iotrace_analysis::fleet::JobRow;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::tables::{Cell, Source, Table, job_cells, time_text};

/// It rises only if a column changes its meaning.
const VERSION: u32 = 1;

pub struct Json<W> {
    out: W,
    jobs: usize,
}

impl<W: Write> Json<W> {
    pub fn new(mut out: W) -> io::Result<Self> {
        write!(out, "{{\"version\":{VERSION},\"jobs\":[")?;
        Ok(Self { out, jobs: 0 })
    }

    pub fn add(&mut self, source: &Source) -> io::Result<()> {
        let out = &mut self.out;
        Table::Jobs.rows(source, |cells| open_object(self.jobs, &names(Table::Jobs), cells, out))?;
        self.jobs += 1;
        for table in Table::ALL.into_iter().filter(|&table| table != Table::Jobs) {
            let (names, mut rows) = (names(table), 0);
            write!(out, ",\"{}\":[", table.name())?;
            table.rows(source, |cells| {
                open_object(rows, &names, cells, out)?;
                rows += 1;
                out.write_all(b"}")
            })?;
            out.write_all(b"]")?;
        }
        out.write_all(b"}")
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.out.write_all(b"\n]}\n")
    }
}

fn names(table: Table) -> Vec<&'static str> {
    table.columns().into_iter().map(|column| column.0).collect()
}

/// Writes the element of a list at `index`, up to its closing brace.
fn open_object(index: usize, names: &[&str], cells: &[Cell], out: &mut impl Write) -> io::Result<()> {
    let mut before = if index == 0 { "\n{" } else { ",\n{" };
    for (name, cell) in names.iter().zip(cells).filter(|(_, cell)| !matches!(cell, Cell::Absent)) {
        write!(out, "{}\"{name}\":", std::mem::replace(&mut before, ","))?;
        serde_json::to_writer(&mut *out, cell)?;
    }
    Ok(())
}

/// A row of the `jobs` table.
pub(crate) fn job_object(row: &JobRow) -> Map<String, Value> {
    names(Table::Jobs)
        .into_iter()
        .zip(job_cells(row))
        .map(|(name, cell)| (name.to_owned(), json!(cell)))
        .collect()
}

impl Serialize for Cell<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Absent | Self::Null => out.serialize_none(),
            Self::Text(text) => out.serialize_str(text),
            Self::Integer(number) => out.serialize_i64(*number),
            // Many readers keep only 53 bits of a number.
            Self::Id(id) => out.collect_str(id),
            Self::Real(number) => out.serialize_f64(*number),
            Self::Flag(flag) => out.serialize_bool(*flag),
            Self::Time(time) => out.serialize_str(&time_text(*time)),
        }
    }
}

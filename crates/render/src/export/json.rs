//! All three tables as one JSON document, in which each job holds its records and events, one to a line.

use std::io::{self, Write};

use super::tables::{Cell, Source, Table, time_text};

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
        for table in [Table::Records, Table::Events] {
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
        match cell {
            Cell::Absent | Cell::Null => out.write_all(b"null")?,
            Cell::Text(text) => serde_json::to_writer(&mut *out, text)?,
            Cell::Integer(number) => write!(out, "{number}")?,
            // Many readers keep only 53 bits of a number.
            Cell::Id(id) => write!(out, "\"{id}\"")?,
            Cell::Real(number) => serde_json::to_writer(&mut *out, number)?,
            Cell::Flag(flag) => write!(out, "{flag}")?,
            Cell::Time(time) => write!(out, "\"{}\"", time_text(*time))?,
        }
    }
    Ok(())
}

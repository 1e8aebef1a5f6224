//! One table as CSV (RFC 4180), with a header.

use std::fmt::Write as _;
use std::io::{self, Write};

use super::tables::{Cell, Source, Table, time_text};

/// What makes a spreadsheet take a cell for a formula. Tab and carriage return do too, but are escaped already.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub struct Csv<W: Write> {
    table: Table,
    out: csv::Writer<W>,
}

impl<W: Write> Csv<W> {
    pub fn new(table: Table, out: W) -> io::Result<Self> {
        let mut out = csv::Writer::from_writer(out);
        out.write_record(table.columns().iter().map(|column| column.0)).map_err(cause)?;
        Ok(Self { table, out })
    }

    pub fn add(&mut self, source: &Source) -> io::Result<()> {
        let mut field = String::new();
        self.table.rows(source, |cells| {
            for cell in cells {
                field.clear();
                format(cell, &mut field).map_err(io::Error::other)?;
                self.out.write_field(&field).map_err(cause)?;
            }
            self.out.write_record(None::<&[u8]>).map_err(cause)
        })
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.out.flush()
    }
}

fn format(cell: &Cell, field: &mut String) -> std::fmt::Result {
    match cell {
        Cell::Absent | Cell::Null => Ok(()),
        Cell::Text(text) if text.trim_start().starts_with(FORMULA_STARTS) => write!(field, "'{text}"),
        Cell::Text(text) => field.write_str(text),
        Cell::Integer(number) => write!(field, "{number}"),
        Cell::Id(id) => write!(field, "{id}"),
        // With a decimal point even when whole, so that readers guess the column's type right.
        Cell::Real(number) => write!(field, "{number:?}"),
        Cell::Flag(flag) => write!(field, "{flag}"),
        Cell::Time(time) => field.write_str(&time_text(*time)),
    }
}

/// Keeps the kind of the error, by which a closed pipe is known.
fn cause(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

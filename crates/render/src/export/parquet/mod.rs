//! One table as a Parquet file. Rows are held only until they fill a row group.

mod column;

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type as Field;

use self::column::Column;
use super::tables::{Source, Table};

/// The description of each column of each row group stays in memory until the file is finished.
const GROUPS_PER_FILE: usize = 8;

/// The memory that the rows of one group take. A table with few rows for a job would take long to fill a large one.
fn group_len(table: Table) -> usize {
    match table {
        Table::Records | Table::Events => 8 << 20,
        Table::Activity => 2 << 20,
        _ => 512 << 10,
    }
}

pub struct Parquet<W: Write + Send> {
    table: Table,
    file: SerializedFileWriter<W>,
    columns: Vec<Column>,
    held: usize,
}

impl<W: Write + Send> Parquet<W> {
    pub fn new(table: Table, out: W) -> io::Result<Self> {
        let columns = table.columns();
        let fields = columns.iter().map(|&(name, kind)| column::field(name, kind).map(Arc::new));
        let fields = fields.collect::<Result<_, _>>().map_err(cause)?;
        let schema = Field::group_type_builder(table.name()).with_fields(fields).build().map_err(cause)?;
        let properties = WriterProperties::builder()
            .set_created_by(concat!("iotrace version ", env!("CARGO_PKG_VERSION")).into())
            .set_compression(Compression::SNAPPY)
            .set_statistics_enabled(EnabledStatistics::Chunk)
            .set_offset_index_disabled(true);
        let file = SerializedFileWriter::new(out, schema.into(), properties.build().into()).map_err(cause)?;
        Ok(Self {
            table,
            file,
            columns: columns.iter().map(|column| Column::new(column.1)).collect(),
            held: 0,
        })
    }

    pub fn add(&mut self, source: &Source) -> io::Result<()> {
        self.table.rows(source, |cells| {
            self.held +=
                self.columns.iter_mut().zip(cells).map(|(column, cell)| column.push(cell)).sum::<usize>();
            if self.held >= group_len(self.table) { self.write_group().map_err(cause) } else { Ok(()) }
        })
    }

    /// Whether to go on in another file, so that memory does not grow with the number of jobs.
    pub fn is_full(&self) -> bool {
        self.file.flushed_row_groups().len() >= GROUPS_PER_FILE
    }

    pub fn finish(mut self) -> io::Result<()> {
        if self.held > 0 {
            self.write_group().map_err(cause)?;
        }
        self.file.close().map(drop).map_err(cause)
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        let mut group = self.file.next_row_group()?;
        let mut columns = self.columns.iter_mut();
        while let (Some(mut chunk), Some(column)) = (group.next_column()?, columns.next()) {
            column.drain_into(&mut chunk)?;
            chunk.close()?;
        }
        self.held = 0;
        group.close().map(drop)
    }
}

/// Keeps the kind of an I/O error, by which a closed pipe is known.
fn cause(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |error| *error),
        other => io::Error::other(other),
    }
}

#[cfg(test)]
mod tests {
    use iotrace_analysis::{Job, Selection};
    use iotrace_logfmt::{Run, RunInfo, Schema};

    use super::*;

    #[test]
    fn even_the_smallest_jobs_soon_fill_a_file() {
        let jobs =
            Job::group([Run::new(RunInfo::default(), Schema::default()).into()], &Selection::default());
        let (source, mut file) =
            (Source::new(&jobs[0], Default::default()), Parquet::new(Table::Jobs, io::sink()).unwrap());
        let mut added = 0;
        while !file.is_full() {
            file.add(&source).unwrap();
            added += 1;
            assert!(added < 20_000);
        }
    }
}

//! One row for each record, with a column for each counter of any layer.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;
use std::sync::LazyLock;

use iotrace_analysis::seconds;
use iotrace_counters::{Counter, Definition, Kind, Layer, Record, Unit};
use iotrace_logfmt::{Mount, Run};

use super::{Cell, EachRow, Source, Type, text};

struct RecordRow<'a, 'job> {
    source: &'a Source<'job>,
    run: &'a Run,
    record: &'a Record,
    mount: Option<&'a Mount>,
}

columns! { RecordRow<'a, '_>, |row|
    job_key: Id = row.source.key;
    job_id: Text = Cow::from(&row.source.job_id);
    run_id: Id = row.run.info.id;
    layer: Text = Cow::from(row.record.layer.module());
    rank: Integer = row.record.rank.number();
    record_id: Id = row.record.id;
    name: Text = text(&row.record.name);
    file: Text = text(row.record.file_name());
    dataset: Text = row.record.member_name().map(text);
    kind: Text = Cow::from(kind_name(row.record.kind));
    mount_point: Text = row.mount.map(|mount| text(&mount.point));
    fs_type: Text = row.mount.map(|mount| text(&mount.fs_type));
}

/// Each counter under one name for all layers: `POSIX_SIZE_READ_0_100` and `MPIIO_SIZE_READ_AGG_0_100` are
/// both `size_read_0_100`.
static COUNTERS: LazyLock<BTreeMap<Counter, (String, &Definition)>> = LazyLock::new(|| {
    let mut counters = BTreeMap::new();
    for layer in Layer::BUILT_IN {
        let prefix_len = layer.prefix().len();
        for column in layer.columns() {
            let name = || column.name[prefix_len..].replace("_AGG_", "_").to_lowercase();
            counters.entry(column.counter).or_insert_with(|| (name(), column.definition));
        }
    }
    counters
});

pub(super) fn columns() -> Vec<(&'static str, Type)> {
    let counters = COUNTERS.values().map(|(name, definition)| {
        let kind = match definition.unit {
            Unit::Count | Unit::Bytes | Unit::Number => Type::Integer,
            Unit::Nanos | Unit::Timestamp | Unit::Float => Type::Real,
            Unit::Id => Type::Id,
        };
        (name.as_str(), kind)
    });
    COLUMNS.iter().copied().chain(counters).collect()
}

pub(super) fn rows(source: &Source, each: EachRow) -> io::Result<()> {
    for run in source.job.runs() {
        for record in source.job.records_of(run) {
            let row =
                RecordRow { source, run, record: &record, mount: run.info.mount_of(record.file_name()) };
            let mut cells = cells(&row);
            cells.extend(COUNTERS.iter().map(|(&counter, (_, definition))| row.counter(counter, definition)));
            each(&cells)?;
        }
    }
    Ok(())
}

impl RecordRow<'_, '_> {
    fn counter(&self, counter: Counter, definition: &Definition) -> Cell<'static> {
        if !definition.is_in(self.record.layer) {
            return Cell::Absent;
        }
        match (definition.unit, self.run.measured(self.record, counter)) {
            (_, None) | (Unit::Timestamp | Unit::Id, Some(0)) => Cell::Null,
            (Unit::Count | Unit::Bytes | Unit::Number, Some(value)) => Cell::Integer(value),
            (Unit::Nanos, Some(nanos)) => Cell::Real(seconds::of(nanos)),
            (Unit::Timestamp, Some(timestamp)) => Cell::Real(self.source.since_start(timestamp)),
            (Unit::Float, Some(bits)) => Cell::Real(f64::from_bits(bits as u64)),
            (Unit::Id, Some(id)) => Cell::Id(id as u64),
        }
    }
}

fn kind_name(kind: Kind) -> &'static str {
    match kind {
        Kind::File => "file",
        Kind::Runtime => "runtime",
        Kind::Standard => "standard",
        Kind::Condensed => "condensed",
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn no_two_columns_share_a_name() {
        let names: BTreeSet<_> = columns().into_iter().map(|column| column.0).collect();
        assert_eq!(names.len(), columns().len());
    }
}

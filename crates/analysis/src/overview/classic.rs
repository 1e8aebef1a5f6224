//! The 140 `CP_*` counters of Darshan's first releases, in which one record covers a file's every layer.

use std::sync::LazyLock;

use iotrace_counters::{Counter, Direction, Family, Layer, Rank, Record, Text, Unit};
use iotrace_logfmt::Run;

use crate::Job;

/// `HINDEXED_BLOCK` came later.
const COMBINERS: usize = 18;
const LAYERS: [Layer; 3] = [Layer::POSIX, Layer::STDIO, Layer::MPI_IO];

/// Where a classic counter comes from.
#[derive(Clone, Copy)]
enum CounterSource {
    One(Layer, Counter),
    /// Descriptors and streams, merged.
    Lowest(Counter),
    /// All three layers, merged.
    Any(Counter),
    /// Opens proper: without duplicates.
    Opens,
    Mode,
}

#[derive(Clone, Copy, Debug)]
pub struct ClassicValue {
    pub name: &'static str,
    pub unit: Unit,
    /// `None` if the log did not measure it.
    pub value: Option<i64>,
}

pub struct ClassicRecord<'a> {
    pub id: u64,
    pub rank: Rank,
    pub name: Text,
    run: &'a Run,
    /// At most one for each layer.
    records: Vec<Record>,
}

/// By name, then rank. A file that was reduced in one layer is reduced in all.
pub fn classic_records<'a>(job: &Job, run: &'a Run) -> Vec<ClassicRecord<'a>> {
    let mut records: Vec<_> = job.records_of(run).filter(|record| LAYERS.contains(&record.layer)).collect();
    records.sort_by(|a, b| (&a.name, a.rank).cmp(&(&b.name, b.rank)));
    let mut classic: Vec<ClassicRecord> = Vec::new();
    for record in records {
        match classic.last_mut() {
            Some(last)
                if last.name == record.name && (last.rank == Rank::All || last.rank == record.rank) =>
            {
                match last.records.iter_mut().find(|known| known.layer == record.layer) {
                    Some(known) => known.merge(&record),
                    None => last.records.push(record),
                }
            }
            _ => {
                let (id, rank, name) = (record.id, record.rank, record.name.clone());
                classic.push(ClassicRecord { id, rank, name, run, records: vec![record] });
            }
        }
    }
    classic
}

impl ClassicRecord<'_> {
    /// All 140, in the order of the dump.
    pub fn values(&self) -> impl Iterator<Item = ClassicValue> {
        let (lowest, any) = (self.merged(&LAYERS[..2]), self.merged(&LAYERS));
        let of = move |merged: &Record, layers: &[Layer], counter| {
            let mut parts = self.records.iter().filter(|record| layers.contains(&record.layer));
            parts.all(|part| self.run.measured(part, counter).is_some()).then(|| merged.get(counter))
        };
        TABLE.iter().map(move |(name, source)| {
            let (counter, value) = match *source {
                CounterSource::One(layer, counter) => (counter, self.one(layer, counter)),
                CounterSource::Lowest(counter) => (counter, of(&lowest, &LAYERS[..2], counter)),
                CounterSource::Any(counter) => (counter, of(&any, &LAYERS, counter)),
                CounterSource::Opens => {
                    let others = [Counter::DUPS, Counter::FILENOS]
                        .map(|counter| self.one(Layer::POSIX, counter).unwrap_or(0));
                    let opens = self.one(Layer::POSIX, Counter::OPENS);
                    (Counter::OPENS, opens.map(|opens| others.into_iter().fold(opens, i64::saturating_sub)))
                }
                CounterSource::Mode => {
                    let mpi = self.one(Layer::MPI_IO, Counter::MODE).filter(|&mode| mode != 0);
                    (Counter::MODE, mpi.or(self.one(Layer::POSIX, Counter::MODE)))
                }
            };
            ClassicValue { name, unit: counter.unit().unwrap_or(Unit::Count), value }
        })
    }

    /// 0 in a layer that the file was not used through.
    fn one(&self, layer: Layer, counter: Counter) -> Option<i64> {
        let record = self.records.iter().find(|record| record.layer == layer);
        record.map_or(Some(0), |record| self.run.measured(record, counter))
    }

    fn merged(&self, layers: &[Layer]) -> Record {
        let mut merged = Record::new(Layer::POSIX, self.rank, "");
        self.records
            .iter()
            .filter(|record| layers.contains(&record.layer))
            .for_each(|record| merged.merge(record));
        merged
    }
}

static TABLE: LazyLock<Vec<(String, CounterSource)>> = LazyLock::new(|| {
    use CounterSource::{Any, Lowest, One};
    let mut table = CounterList::default();
    table.named(Layer::POSIX, "POSIX_", "READS WRITES", |counter| One(Layer::POSIX, counter));
    table.push("POSIX_OPENS", CounterSource::Opens);
    table.named(Layer::POSIX, "POSIX_", "SEEKS STATS MMAPS", |counter| One(Layer::POSIX, counter));
    table.named(Layer::STDIO, "POSIX_F", "READS WRITES OPENS SEEKS", |counter| One(Layer::STDIO, counter));
    let mpi = |counter| One(Layer::MPI_IO, counter);
    table.named(
        Layer::MPI_IO,
        "",
        "INDEP_OPENS COLL_OPENS INDEP_READS INDEP_WRITES COLL_READS COLL_WRITES",
        mpi,
    );
    table.named(Layer::MPI_IO, "", "SPLIT_READS SPLIT_WRITES NB_READS NB_WRITES", mpi);
    table.counters(Layer::MPI_IO, Counter::COMBINER.iter().take(COMBINERS), mpi);
    table.named(Layer::MPI_IO, "", "HINTS VIEWS", mpi);
    table.push("MODE", CounterSource::Mode);
    table.named(Layer::POSIX, "", "BYTES_READ BYTES_WRITTEN MAX_BYTE_READ MAX_BYTE_WRITTEN", Lowest);
    table.named(Layer::POSIX, "", "CONSEC_READS CONSEC_WRITES SEQ_READS SEQ_WRITES RW_SWITCHES", Lowest);
    table.named(Layer::POSIX, "", "MEM_NOT_ALIGNED MEM_ALIGNMENT FILE_NOT_ALIGNED FILE_ALIGNMENT", Lowest);
    for direction in Direction::BOTH {
        table.counters(Layer::POSIX, direction.sizes().iter(), Lowest);
        table.counters(Layer::MPI_IO, direction.sizes().iter(), mpi);
        table.counters(
            Layer::MPI_IO,
            direction.pick(Counter::EXTENT_READ, Counter::EXTENT_WRITE).iter(),
            mpi,
        );
    }
    let alternating =
        |values: Family, counts: Family| values.iter().zip(counts.iter()).flat_map(<[Counter; 2]>::from);
    table.counters(Layer::POSIX, alternating(Counter::STRIDE_SIZE, Counter::STRIDE_COUNT), Lowest);
    table.counters(Layer::POSIX, alternating(Counter::ACCESS_SIZE, Counter::ACCESS_COUNT), Lowest);

    table.push("F_OPEN_TIMESTAMP", Any(Counter::F_OPEN_START_TIMESTAMP));
    table.push("F_CLOSE_TIMESTAMP", Any(Counter::F_CLOSE_END_TIMESTAMP));
    table.counters(
        Layer::POSIX,
        Direction::BOTH.into_iter().flat_map(|direction| [direction.start(), direction.end()]),
        Any,
    );
    table.push("F_POSIX_READ_TIME", Lowest(Counter::F_READ_TIME));
    table.push("F_POSIX_WRITE_TIME", Lowest(Counter::F_WRITE_TIME));
    table.push("F_MPI_READ_TIME", mpi(Counter::F_READ_TIME));
    table.push("F_MPI_WRITE_TIME", mpi(Counter::F_WRITE_TIME));
    table.0
});

#[derive(Default)]
struct CounterList(Vec<(String, CounterSource)>);

impl CounterList {
    fn push(&mut self, name: &str, source: CounterSource) {
        self.0.push((format!("CP_{name}"), source));
    }

    /// The counters of `layer` with these names. Each gets `prefix` in place of the layer's.
    fn named(&mut self, layer: Layer, prefix: &str, names: &str, source: impl Fn(Counter) -> CounterSource) {
        for name in names.split(' ') {
            let column =
                layer.column(&(layer.prefix() + name)).expect("the schema has every classic counter");
            self.push(&format!("{prefix}{name}"), source(column.counter));
        }
    }

    /// These counters, under the names that they have in `layer`.
    fn counters(
        &mut self,
        layer: Layer,
        counters: impl Iterator<Item = Counter>,
        source: impl Fn(Counter) -> CounterSource,
    ) {
        for counter in counters {
            let column = layer.columns().iter().find(|column| column.counter == counter);
            let name = &column.expect("the schema has every classic counter").name;
            self.push(&name[layer.prefix().len()..], source(counter));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_counters_stand_where_the_classic_dump_has_them() {
        assert_eq!(TABLE.len(), 140);
        let landmarks = [
            (2, "CP_POSIX_OPENS"),
            (6, "CP_POSIX_FREADS"),
            (37, "CP_COMBINER_RESIZED"),
            (40, "CP_MODE"),
            (54, "CP_SIZE_READ_0_100"),
            (64, "CP_SIZE_READ_AGG_0_100"),
            (113, "CP_EXTENT_WRITE_1G_PLUS"),
            (115, "CP_STRIDE1_COUNT"),
            (130, "CP_F_OPEN_TIMESTAMP"),
            (133, "CP_F_READ_END_TIMESTAMP"),
            (139, "CP_F_MPI_WRITE_TIME"),
        ];
        for (position, name) in landmarks {
            assert_eq!(TABLE[position].0, name);
        }
    }
}

//! The records of counters: which word holds which counter, in each version of each module.

use iotrace_counters::{Column, Counter, Layer, NOT_MEASURED, Record, Unit};

use crate::region::{float, float_word};
use crate::seconds::{self, Origin};

/// The version of a module that we write, and the newest that we read.
pub(crate) fn current_version(layer: Layer) -> u32 {
    match layer {
        Layer::POSIX => 4,
        Layer::MPI_IO | Layer::H5F | Layer::PNETCDF_FILE => 3,
        Layer::H5D | Layer::STDIO => 2,
        _ => 1,
    }
}

/// The version of its module that brought a counter.
fn since(layer: Layer, counter: Counter) -> u32 {
    use Counter as C;
    match (layer, counter) {
        (Layer::POSIX, C::FILENOS | C::DUPS | C::RENAME_SOURCES | C::RENAME_TARGETS | C::RENAMED_FROM) => 4,
        (Layer::POSIX | Layer::MPI_IO, C::F_OPEN_END_TIMESTAMP | C::F_CLOSE_START_TIMESTAMP) => 3,
        (Layer::H5F | Layer::PNETCDF_FILE, C::F_OPEN_END_TIMESTAMP | C::F_CLOSE_START_TIMESTAMP) => 2,
        (
            Layer::H5F | Layer::PNETCDF_FILE,
            C::OPENS | C::F_OPEN_START_TIMESTAMP | C::F_CLOSE_END_TIMESTAMP,
        ) => 1,
        (Layer::H5F | Layer::PNETCDF_FILE, _) => 3,
        (Layer::STDIO, C::FDOPENS) | (Layer::H5D, C::FILE_REC_ID) => 2,
        _ => 1,
    }
}

/// Our counter that Darshan keeps only in parts, of which `part` is one.
fn whole_of(part: Counter) -> Option<Counter> {
    use Counter as C;
    match part {
        C::INDEP_OPENS | C::COLL_OPENS => Some(C::OPENS),
        C::INDEP_READS | C::COLL_READS | C::SPLIT_READS | C::NB_READS => Some(C::READS),
        C::INDEP_WRITES | C::COLL_WRITES | C::SPLIT_WRITES | C::NB_WRITES => Some(C::WRITES),
        _ => None,
    }
}

/// What follows a record's id and rank.
pub(crate) struct Layout {
    words: Vec<Option<&'static Column>>,
    /// Each counter with a word that adds to it, in the order in which a record takes them fastest.
    sources: Vec<(Counter, Unit, usize)>,
}

impl Layout {
    pub(crate) fn of(layer: Layer, version: u32) -> Self {
        let stored = |column: &&Column| column.in_darshan && since(layer, column.counter) <= version;
        let mut columns: Vec<_> = layer.columns().iter().filter(stored).collect();
        columns.sort_by_key(|column| column.counter != Counter::FILE_REC_ID);
        let mut words = Vec::new();
        for column in columns {
            words.push(Some(column));
            match (layer, version, column.counter) {
                // Calls on streams, from before STDIO had a module.
                (Layer::POSIX, 1, Counter::MMAPS) => words.extend([None; 4]),
                // Independent opens, then collective ones.
                (Layer::PNETCDF_FILE, 1 | 2, Counter::OPENS) => words.push(Some(column)),
                _ => {}
            }
        }
        let mut sources = Vec::new();
        for (at, column) in words.iter().enumerate().filter_map(|(at, column)| Some((at, (*column)?))) {
            let counters = [column.counter].into_iter().chain(whole_of(column.counter));
            sources.extend(counters.map(|counter| (counter, column.definition.unit, at)));
        }
        sources.sort_by_key(|source| source.0);
        Self { words, sources }
    }

    pub(crate) fn word_count(&self) -> usize {
        self.words.len()
    }

    /// The counters that [`decode`](Self::decode) measures.
    pub(crate) fn counters(&self) -> impl Iterator<Item = Counter> {
        self.sources.iter().map(|source| source.0)
    }

    pub(crate) fn decode(&self, words: &[i64], origin: Origin, record: &mut Record) {
        record.reserve(words.iter().filter(|&&word| word != 0).count() + 4);
        for &(counter, unit, at) in &self.sources {
            let (word, seconds) = (words[at], float(words[at]));
            let value = match unit {
                _ if word == 0 => continue,
                Unit::Id => word,
                Unit::Count | Unit::Bytes | Unit::Number if word == -1 => NOT_MEASURED,
                Unit::Count | Unit::Bytes | Unit::Number => word,
                _ if seconds == -1.0 || !seconds.is_finite() => NOT_MEASURED,
                _ if seconds == 0.0 => continue,
                Unit::Float => word,
                Unit::Nanos => seconds::to_nanos(seconds),
                Unit::Timestamp => origin.absolute(seconds),
            };
            record.add(counter, value);
        }
    }

    /// `measured` gives the value of each counter, if it has one.
    pub(crate) fn encode(
        &self,
        origin: Origin,
        measured: impl Fn(Counter) -> Option<i64>,
    ) -> impl Iterator<Item = i64> {
        self.words.iter().flatten().map(move |column| {
            match (column.definition.unit, measured(column.counter)) {
                (_, Some(0)) | (Unit::Id, None) => 0,
                (Unit::Count | Unit::Bytes | Unit::Number, None) => -1,
                (_, None) => float_word(-1.0),
                (Unit::Nanos, Some(nanos)) => float_word(seconds::from_nanos(nanos)),
                // 0 would say that it never happened.
                (Unit::Timestamp, Some(at)) if at == origin.0 => float_word(f64::MIN_POSITIVE),
                (Unit::Timestamp, Some(at)) => float_word(origin.relative(at)),
                (_, Some(value)) => value,
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_of_every_version_have_darshans_size() {
        let sizes: [&[usize]; 7] = [
            &[680, 648, 664, 704],
            &[544, 544, 560],
            &[40, 56, 80],
            &[904, 912],
            &[48, 64, 152],
            &[1120],
            &[240, 248],
        ];
        for (layer, sizes) in Layer::BUILT_IN.into_iter().zip(sizes) {
            let size = |version| 16 + 8 * Layout::of(layer, version).word_count();
            assert_eq!((1..=current_version(layer)).map(size).collect::<Vec<_>>(), sizes, "{layer:?}");
        }
    }
}

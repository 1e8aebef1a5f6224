//! The counters of one file or dataset, in one layer, on one rank or all of them.

use std::cmp::Reverse;

use xxhash_rust::xxh3::xxh3_64;

use crate::{Counter, Family, Layer, Text};

/// The value of a counter that exists but was not measured for this record.
pub const NOT_MEASURED: i64 = i64::MIN;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rank {
    /// Reduced over all ranks; printed as -1.
    All,
    /// A process without MPI is rank 0.
    One(u32),
}

impl Rank {
    pub fn number(self) -> i64 {
        match self {
            Self::All => -1,
            Self::One(rank) => rank.into(),
        }
    }
}

/// Whose a file is. The numbers are stored in logs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// A file, folder or dataset of the program.
    #[default]
    File = 0,
    /// A file of the MPI runtime, such as a lock or a session file.
    Runtime = 1,
    /// `<STDIN>`, `<STDOUT>` or `<STDERR>`, where it is not redirected to a tracked file.
    Standard = 2,
    /// `<condensed>`: all files that got no record of their own for lack of memory.
    Condensed = 3,
}

impl Kind {
    /// Whether the program chose to use this file. A process that used no such file leaves no log.
    #[inline]
    pub fn is_programs(self) -> bool {
        matches!(self, Self::File | Self::Condensed)
    }

    pub fn from_number(number: u8) -> Option<Self> {
        [Self::File, Self::Runtime, Self::Standard, Self::Condensed].get(usize::from(number)).copied()
    }
}

/// One entry of a list of the most frequent accesses or strides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tallied {
    pub value: i64,
    /// For a dataset or variable: `LENGTH_D1` to `LENGTH_D5`, then `STRIDE_D1` to `STRIDE_D5`.
    pub shape: [i64; Self::SHAPE_LEN],
    pub count: i64,
}

impl Tallied {
    pub const SHAPE_LEN: usize = 10;
}

/// Only counters other than 0 take up room.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub layer: Layer,
    pub rank: Rank,
    pub kind: Kind,
    /// The same for one name in all layers and ranks. Ours is [`Record::id_of`] the name; Darshan's is not.
    pub id: u64,
    /// A path, or `<file>:<path in the file>` for a dataset or variable.
    pub name: Text,
    /// How many bytes at the end of `name`, the colon included, are not the file's name.
    pub member_len: u32,
    values: Vec<(Counter, i64)>,
}

impl Record {
    pub fn new(layer: Layer, rank: Rank, name: impl Into<Text>) -> Self {
        let name = name.into();
        Self {
            layer,
            rank,
            kind: Kind::File,
            id: Self::id_of(&name),
            name,
            member_len: 0,
            values: Vec::new(),
        }
    }

    /// A record of the dataset or variable `member` in `file`.
    pub fn of_member(layer: Layer, rank: Rank, file: &[u8], member: &[u8]) -> Self {
        let mut record = Self::new(layer, rank, Text([file, b":", member].concat()));
        record.member_len = member.len() as u32 + 1;
        record.set(Counter::FILE_REC_ID, Self::id_of(file) as i64);
        record
    }

    /// Becomes what [`new`](Self::new) would give, in the memory that it has.
    pub fn reuse(&mut self, layer: Layer, rank: Rank, name: &[u8]) {
        (self.layer, self.rank, self.kind) = (layer, rank, Kind::File);
        (self.id, self.member_len) = (Self::id_of(name), 0);
        name.clone_into(&mut self.name.0);
        self.values.clear();
    }

    #[inline]
    pub fn id_of(name: &[u8]) -> u64 {
        xxh3_64(name)
    }

    /// The name of the file itself, also for a dataset or variable.
    pub fn file_name(&self) -> &[u8] {
        &self.name[..self.name.len().saturating_sub(self.member_len as usize)]
    }

    /// The path of a dataset or variable within its file.
    pub fn member_name(&self) -> Option<&[u8]> {
        self.name.get(self.file_name().len() + 1..)
    }

    /// The value, or 0 where it was not measured. Whether a log has a counter at all is up to its schema.
    #[inline]
    pub fn get(&self, counter: Counter) -> i64 {
        self.measured(counter).unwrap_or(0)
    }

    #[inline]
    pub fn measured(&self, counter: Counter) -> Option<i64> {
        let value = self.place(counter).map_or(0, |at| self.values[at].1);
        (value != NOT_MEASURED).then_some(value)
    }

    /// As [`get`](Self::get) for each of several counters in rising order, in one walk.
    #[inline(always)]
    pub(crate) fn get_all<const N: usize>(&self, rising: [Counter; N]) -> [i64; N] {
        debug_assert!(rising.is_sorted());
        let (mut rest, mut found) = (&self.values[..], [0; N]);
        for (wanted, found) in rising.into_iter().zip(&mut found) {
            while let [(counter, value), later @ ..] = rest
                && *counter <= wanted
            {
                if *counter == wanted && *value != NOT_MEASURED {
                    *found = *value;
                }
                rest = later;
            }
        }
        found
    }

    /// The value of a counter whose unit is [`Float`](crate::Unit::Float).
    pub fn float(&self, counter: Counter) -> f64 {
        f64::from_bits(self.get(counter) as u64)
    }

    pub fn sum(&self, counters: impl IntoIterator<Item = Counter>) -> i64 {
        counters.into_iter().fold(0, |sum, counter| sum.saturating_add(self.get(counter)))
    }

    /// Bytes read and written.
    pub fn bytes(&self) -> i64 {
        self.sum([Counter::BYTES_READ, Counter::BYTES_WRITTEN])
    }

    /// Nanoseconds in reads, writes and metadata calls: what ranks are compared by.
    pub fn io_time(&self) -> i64 {
        self.sum([Counter::F_READ_TIME, Counter::F_WRITE_TIME, Counter::F_META_TIME])
    }

    /// Fastest when counters are set in the order of their numbers.
    #[inline]
    pub fn set(&mut self, counter: Counter, value: i64) {
        if self.values.last().is_some_and(|&(last, _)| last >= counter) {
            self.set_within(counter, value);
        } else if value != 0 {
            self.values.push((counter, value));
        }
    }

    /// As [`set`](Self::set) for each of several counters in rising order.
    #[inline(always)]
    pub fn set_all<const N: usize>(&mut self, rising: [(Counter, i64); N]) {
        debug_assert!(rising.is_sorted_by(|a, b| a.0 < b.0));
        if self.values.last().zip(rising.first()).is_some_and(|(last, first)| last.0 >= first.0) {
            return rising.iter().for_each(|&(counter, value)| self.set_within(counter, value));
        }
        let (mut kept, mut len) = (rising, 0);
        for entry in rising {
            kept[len] = entry;
            len += usize::from(entry.1 != 0);
        }
        self.values.extend_from_slice(&kept[..len]);
    }

    fn set_within(&mut self, counter: Counter, value: i64) {
        match (self.place(counter), value) {
            (Ok(at), 0) => drop(self.values.remove(at)),
            (Ok(at), _) => self.values[at].1 = value,
            (Err(_), 0) => {}
            (Err(at), _) => self.values.insert(at, (counter, value)),
        }
    }

    /// Sets each counter in `theirs`, which is in rising order, to `rule(counter, ours, theirs)` in one walk.
    #[inline]
    pub(crate) fn combine(&mut self, theirs: &[(Counter, i64)], rule: impl Fn(Counter, i64, i64) -> i64) {
        let mut at = 0;
        for &(counter, value) in theirs {
            while self.values.get(at).is_some_and(|&(ours, _)| ours < counter) {
                at += 1;
            }
            let ours = self.values.get(at).filter(|entry| entry.0 == counter).map_or(0, |entry| entry.1);
            match rule(counter, ours, value) {
                new if new == ours => {}
                new if new != 0 && ours != 0 => self.values[at].1 = new,
                new => self.set(counter, new),
            }
        }
    }

    pub fn set_float(&mut self, counter: Counter, value: f64) {
        // -0.0 has the bits of `NOT_MEASURED`; adding 0.0 makes it 0.0.
        self.set(counter, (value + 0.0).to_bits() as i64);
    }

    #[inline]
    pub fn add(&mut self, counter: Counter, amount: i64) {
        if amount != 0 {
            self.set(counter, self.get(counter).saturating_add(amount));
        }
    }

    /// The counters that are not 0, by rising number. [`NOT_MEASURED`] is among them.
    #[inline]
    pub fn values(&self) -> &[(Counter, i64)] {
        &self.values
    }

    /// Makes room for that many more counters at once.
    pub fn reserve(&mut self, counters: usize) {
        self.values.reserve_exact(counters);
    }

    pub fn retain(&mut self, mut keep: impl FnMut(Counter) -> bool) {
        self.values.retain(|&(counter, _)| keep(counter));
    }

    /// The most frequent sizes of reads and writes, most frequent first.
    pub fn accesses(&self) -> impl Iterator<Item = Tallied> {
        self.top(Counter::ACCESS_SIZE, Counter::ACCESS_COUNT).map(|(place, mut entry)| {
            if self.layer.has_members() {
                entry.shape = std::array::from_fn(|index| self.get(shape_counter(place, index)));
            }
            entry
        })
    }

    /// The most frequent gaps between accesses, most frequent first.
    pub fn strides(&self) -> impl Iterator<Item = Tallied> {
        self.top(Counter::STRIDE_SIZE, Counter::STRIDE_COUNT).map(|(_, entry)| entry)
    }

    /// Keeps the four most frequent of `seen`, in which a value may occur more than once.
    pub fn set_accesses(&mut self, seen: &mut Vec<Tallied>) {
        self.set_top(Counter::ACCESS_SIZE, Counter::ACCESS_COUNT, seen);
        if self.layer.has_members() {
            for (place, entry) in seen.iter().enumerate() {
                for (index, &extent) in entry.shape.iter().enumerate() {
                    self.set(shape_counter(place, index), extent);
                }
            }
        }
    }

    pub fn set_strides(&mut self, seen: &mut Vec<Tallied>) {
        self.set_top(Counter::STRIDE_SIZE, Counter::STRIDE_COUNT, seen);
    }

    fn top(&self, values: Family, counts: Family) -> impl Iterator<Item = (usize, Tallied)> {
        let entries = self.members(values).into_iter().zip(self.members(counts)).enumerate();
        entries
            .filter(|(_, (_, count))| *count > 0)
            .map(|(place, (value, count))| (place, Tallied { value, count, ..Tallied::default() }))
    }

    /// As [`get`](Self::get) for each member of a list of the most frequent, with one search.
    #[inline]
    fn members(&self, list: Family) -> [i64; 4] {
        let (first, mut members) = (list.at(0), [0; 4]);
        for &(counter, value) in &self.values[self.place(first).unwrap_or_else(|at| at)..] {
            let Some(member) = members.get_mut(usize::from(counter.0 - first.0)) else { break };
            *member = if value == NOT_MEASURED { 0 } else { value };
        }
        members
    }

    fn set_top(&mut self, values: Family, counts: Family, seen: &mut Vec<Tallied>) {
        seen.retain(|entry| entry.value != 0 && entry.count > 0);
        if seen.len() > 1 {
            keep_most_frequent(seen, values.iter().len());
        }
        values.iter().zip(&*seen).for_each(|(counter, entry)| self.set(counter, entry.value));
        counts.iter().zip(&*seen).for_each(|(counter, entry)| self.set(counter, entry.count));
    }

    #[inline]
    fn place(&self, counter: Counter) -> Result<usize, usize> {
        match self.values.last() {
            Some(&(last, _)) if last >= counter => {
                self.values.binary_search_by_key(&counter, |entry| entry.0)
            }
            _ => Err(self.values.len()),
        }
    }
}

#[inline(never)]
fn keep_most_frequent(seen: &mut Vec<Tallied>, most: usize) {
    seen.sort_unstable_by_key(|entry| (entry.value, entry.shape));
    seen.dedup_by(|later, kept| {
        let same = (later.value, later.shape) == (kept.value, kept.shape);
        kept.count = kept.count.saturating_add(if same { later.count } else { 0 });
        same
    });
    seen.sort_unstable_by_key(|entry| Reverse((entry.count, entry.value, entry.shape)));
    seen.truncate(most);
}

fn shape_counter(place: usize, index: usize) -> Counter {
    Counter::ACCESS_SHAPE.at(place * Tallied::SHAPE_LEN + index)
}

//! Packs records into bytes. Ranks also use this to send each other records.

use std::mem::replace;

use iotrace_counters::{Brief, Counter, Kind, Layer, Rank, Record, Unit, varint};

use super::{
    BRIEF, DURATION, KEY_BITS, MARK, MAX_NAME_LEN, MEMBER, MOMENT, OWN_ID, Previous, SAME_KEYS, StoredCounter,
};
use crate::section::{Section, kind};

/// The most of a name that is taken from the previous one. It bounds how far a payload can expand.
const MAX_SHARED_LEN: usize = 255;

#[derive(Clone, Debug, Default)]
pub(crate) struct RecordEncoder {
    times: Vec<u8>,
    /// All else.
    bytes: Vec<u8>,
    previous: Previous,
}

impl RecordEncoder {
    /// A name over 64 KiB is cut.
    pub(crate) fn push(&mut self, record: &Record) {
        let name = &record.name[..record.name.len().min(MAX_NAME_LEN)];
        let member_len = name.len().saturating_sub(record.file_name().len());
        let own_id = record.id != Record::id_of(name);
        let (values, counters) = (record.values(), &self.previous.counters);
        let same_keys = counters.len() == values.len()
            && counters.iter().zip(values).all(|(stored, &(counter, _))| stored.counter == counter);
        let flags = [(OWN_ID, own_id), (MEMBER, member_len > 0), (SAME_KEYS, same_keys)]
            .into_iter()
            .fold(record.kind as u8, |flags, (flag, is_set)| if is_set { flags | flag } else { flags });

        self.bytes.extend([record.layer.number(), flags]);
        self.put_name(name);
        if own_id {
            self.bytes.extend(record.id.to_le_bytes());
        }
        if member_len > 0 {
            self.put(member_len as u64);
        }
        self.put((record.rank.number() + 1) as u64);
        if !same_keys {
            self.put_keys(values);
        }
        self.put_changes(values);
    }

    /// As [`push`](Self::push) for the record of a file of the program.
    pub(crate) fn push_brief(&mut self, name: &[u8], rank: Rank, brief: &Brief) {
        if name.len() > MAX_NAME_LEN {
            let mut record = Record::new(Layer::POSIX, rank, name);
            brief.fill(&mut record);
            return self.push(&record);
        }
        self.bytes.extend([Layer::POSIX.number(), Kind::File as u8 | BRIEF]);
        self.put_name(name);
        self.put((rank.number() + 1) as u64);
        self.previous.put_brief(brief, &mut self.bytes, &mut self.times);
    }

    fn put(&mut self, number: u64) {
        varint::put(number, &mut |byte| self.bytes.push(byte));
    }

    fn put_name(&mut self, name: &[u8]) {
        let shared = common_len(&self.previous.name, name).min(MAX_SHARED_LEN);
        self.bytes.push(shared as u8);
        self.put((name.len() - shared) as u64);
        self.bytes.extend_from_slice(&name[shared..]);
        self.previous.name.clear();
        self.previous.name.extend_from_slice(name);
    }

    fn put_keys(&mut self, values: &[(Counter, i64)]) {
        self.put(values.len() as u64);
        self.previous.counters.resize(values.len(), StoredCounter::EMPTY);
        let mut before = 0;
        for (stored, &(counter, _)) in self.previous.counters.iter_mut().zip(values) {
            if replace(&mut stored.counter, counter) != counter {
                stored.time = match counter.unit() {
                    Some(Unit::Timestamp) => MOMENT,
                    Some(Unit::Nanos) => DURATION,
                    _ => 0,
                };
            }
            let step = counter.0 - replace(&mut before, counter.0);
            varint::put(u64::from(step) << KEY_BITS | u64::from(stored.time), &mut |byte| {
                self.bytes.push(byte)
            });
        }
    }

    fn put_changes(&mut self, values: &[(Counter, i64)]) {
        let Self { times, bytes, previous: Previous { moment, counters, .. } } = self;
        for (counters, values) in counters.chunks_mut(8).zip(values.chunks(8)) {
            let (bitmap_at, mut bitmap) = (bytes.len(), 0);
            bytes.push(0);
            for (at, (stored, &(_, value))) in counters.iter_mut().zip(values).enumerate() {
                if replace(&mut stored.value, value) != value {
                    bitmap |= 1 << at;
                    let base = if stored.time == MOMENT { replace(moment, value) } else { 0 };
                    varint::append_signed(
                        value.wrapping_sub(base),
                        if stored.time == 0 { bytes } else { times },
                    );
                }
            }
            bytes[bitmap_at] = bitmap;
        }
    }

    /// Nearly that of the payload.
    pub(crate) fn len(&self) -> usize {
        self.times.len() + self.bytes.len()
    }

    pub(crate) fn to_payload(&self) -> Vec<u8> {
        let mut start = vec![MARK];
        varint::put(self.times.len() as u64, &mut |byte| start.push(byte));
        [&start[..], &self.times, &self.bytes].concat()
    }

    /// `None` if there are no records.
    pub(crate) fn to_section(&self) -> Option<Section> {
        let section =
            || Section::new(kind::RECORDS, self.to_payload()).with_noise_before_last(self.bytes.len());
        (self.len() > 0).then(section)
    }
}

/// How many bytes the two start with alike.
fn common_len(one: &[u8], other: &[u8]) -> usize {
    let words = one.as_chunks::<8>().0.iter().zip(other.as_chunks().0).take_while(|(a, b)| a == b).count();
    8 * words + one[8 * words..].iter().zip(&other[8 * words..]).take_while(|(a, b)| a == b).count()
}

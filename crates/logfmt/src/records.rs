//! The payload of a section of records. Names and timestamps are stored as differences from the previous ones.

use iotrace_counters::{Counter, Kind, Layer, Rank, Record, Text, Unit, varint};

/// The longest name of a record.
const MAX_NAME_LEN: usize = 64 << 10;
/// The most of a name that is taken from the previous one. It bounds how far a payload can expand.
const MAX_SHARED_LEN: usize = 255;

const KIND: u8 = 0x03;
const OWN_ID: u8 = 0x04;
const MEMBER: u8 = 0x08;

/// Packs records into bytes. Ranks also use this to send each other records.
#[derive(Clone, Debug, Default)]
pub(crate) struct RecordEncoder {
    bytes: Vec<u8>,
    name: Vec<u8>,
    timestamp: i64,
}

impl RecordEncoder {
    /// A name over 64 KiB is cut.
    pub(crate) fn push(&mut self, record: &Record) {
        let name = &record.name[..record.name.len().min(MAX_NAME_LEN)];
        let member_len = name.len().saturating_sub(record.file_name().len());
        let shared =
            self.name.iter().zip(name).take(MAX_SHARED_LEN).take_while(|(old, new)| old == new).count();
        let own_id = record.id != Record::id_of(name);
        let flags =
            record.kind as u8 | if own_id { OWN_ID } else { 0 } | if member_len > 0 { MEMBER } else { 0 };

        self.bytes.extend([record.layer as u8, flags, shared as u8]);
        varint::put((name.len() - shared) as u64, &mut |byte| self.bytes.push(byte));
        self.bytes.extend_from_slice(&name[shared..]);
        self.name.truncate(shared);
        self.name.extend_from_slice(&name[shared..]);
        if own_id {
            self.bytes.extend(record.id.to_le_bytes());
        }
        let out = &mut |byte| self.bytes.push(byte);
        if member_len > 0 {
            varint::put(member_len as u64, out);
        }
        varint::put((record.rank.number() + 1) as u64, out);
        varint::put(record.values().len() as u64, out);

        // Keys first: they repeat from record to record, and so deflate to almost nothing.
        let is_timestamp = |counter: Counter| counter.unit() == Some(Unit::Timestamp);
        let mut previous = 0;
        for &(counter, _) in record.values() {
            varint::put(u64::from(counter.0 - previous) << 1 | u64::from(is_timestamp(counter)), out);
            previous = counter.0;
        }
        for &(counter, value) in record.values() {
            let base = if is_timestamp(counter) { std::mem::replace(&mut self.timestamp, value) } else { 0 };
            varint::put_signed(value.wrapping_sub(base), out);
        }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}

/// Iterates over packed records, skipping those of layers that this version doesn't know.
#[derive(Debug)]
pub(crate) struct RecordDecoder<B> {
    bytes: B,
    at: usize,
    previous: Previous,
}

#[derive(Debug, Default)]
struct Previous {
    name: Vec<u8>,
    timestamp: i64,
    /// Each counter, and whether it is a timestamp.
    keys: Vec<(Counter, bool)>,
    /// The keys as they were stored, with their count.
    key_bytes: Vec<u8>,
}

impl<B: AsRef<[u8]>> RecordDecoder<B> {
    pub(crate) fn new(bytes: B) -> Self {
        Self { bytes, at: 0, previous: Previous::default() }
    }

    /// After the last record: whether all bytes made sense.
    pub(crate) fn reached_end(&self) -> bool {
        self.at == self.bytes.as_ref().len()
    }

    /// The next record that is `wanted`, which is asked before a record has any counters. Passing one over costs
    /// much less than decoding it.
    pub(crate) fn next_where(&mut self, mut wanted: impl FnMut(&Record) -> bool) -> Option<Record> {
        let bytes = self.bytes.as_ref();
        loop {
            let mut input = &bytes[self.at..];
            let layer = Layer::from_number(*input.split_off_first()?);
            let mut record = self.previous.take_head(layer.unwrap_or(Layer::Posix), &mut input)?;
            let keep = layer.is_some() && wanted(&record);
            if keep {
                record.reserve(self.previous.keys.len());
                self.previous.take_values(&mut input, |counter, value| {
                    if counter.definition().is_some() {
                        record.set(counter, value);
                    }
                })?;
            } else {
                self.previous.take_values(&mut input, |_, _| ())?;
            }
            self.at = bytes.len() - input.len();
            if keep {
                return Some(record);
            }
        }
    }
}

impl<B: AsRef<[u8]>> Iterator for RecordDecoder<B> {
    type Item = Record;

    fn next(&mut self) -> Option<Record> {
        self.next_where(|_| true)
    }
}

impl Previous {
    /// Takes all up to the values.
    fn take_head(&mut self, layer: Layer, input: &mut &[u8]) -> Option<Record> {
        let &[flags, shared] = input.split_off(..2)? else { return None };
        let fresh = usize::try_from(varint::take(input)?).ok()?;
        if usize::from(shared) > self.name.len() || fresh > MAX_NAME_LEN {
            return None;
        }
        self.name.truncate(shared.into());
        self.name.extend_from_slice(input.split_off(..fresh)?);

        let mut record = Record::new(layer, Rank::All, Text(self.name.clone()));
        record.kind = Kind::from_number(flags & KIND)?;
        if flags & OWN_ID != 0 {
            record.id = u64::from_le_bytes(input.split_off(..8)?.try_into().ok()?);
        }
        if flags & MEMBER != 0 {
            record.member_len = varint::take(input).filter(|&len| len <= self.name.len() as u64)? as u32;
        }
        if let Some(rank) = varint::take(input)?.checked_sub(1) {
            record.rank = Rank::One(rank.try_into().ok()?);
        }

        // Most records have the same counters as the one before.
        if let Some(rest) = input.strip_prefix(&self.key_bytes[..]).filter(|_| !self.key_bytes.is_empty()) {
            *input = rest;
        } else {
            self.take_keys(input)?;
        }
        Some(record)
    }

    fn take_keys(&mut self, input: &mut &[u8]) -> Option<()> {
        let (start, mut counter) = (*input, Counter(0));
        self.keys.clear();
        self.key_bytes.clear();
        for _ in 0..u16::try_from(varint::take(input)?).ok()? {
            let key = varint::take(input)?;
            counter.0 = counter.0.checked_add((key >> 1).try_into().ok()?)?;
            self.keys.push((counter, key & 1 != 0));
        }
        self.key_bytes.extend_from_slice(&start[..start.len() - input.len()]);
        Some(())
    }

    #[inline]
    fn take_values(&mut self, input: &mut &[u8], mut give: impl FnMut(Counter, i64)) -> Option<()> {
        let mut rest = *input;
        for &(counter, is_timestamp) in &self.keys {
            let mut value = varint::take_signed(&mut rest)?;
            if is_timestamp {
                value = value.wrapping_add(self.timestamp);
                self.timestamp = value;
            }
            give(counter, value);
        }
        *input = rest;
        Some(())
    }
}

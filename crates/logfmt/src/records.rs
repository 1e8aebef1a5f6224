//! The payload of a section of records. Each is stored as what it changes of the previous one.

use iotrace_counters::{Counter, Kind, Layer, Rank, Record, Text, Unit, varint};

/// The longest name of a record.
const MAX_NAME_LEN: usize = 64 << 10;
/// The most of a name that is taken from the previous one. It bounds how far a payload can expand.
const MAX_SHARED_LEN: usize = 255;

/// The most counters of a record, as of a schema.
const MAX_COUNTERS: usize = 4096;

const KIND: u8 = 0x03;
const OWN_ID: u8 = 0x04;
const MEMBER: u8 = 0x08;
const SAME_KEYS: u8 = 0x10;
/// Without it, as in version 1, every value is stored.
const CHANGES_ONLY: u8 = 0x20;

/// What encoder and decoder alike remember of the previous record.
#[derive(Clone, Debug, Default)]
struct Previous {
    name: Vec<u8>,
    timestamp: i64,
    places: Vec<Place>,
}

/// One counter of a record. Its value outlasts a change of the key.
#[derive(Clone, Copy, Debug)]
struct Place {
    counter: Counter,
    is_timestamp: bool,
    value: i64,
}

impl Place {
    const EMPTY: Self = Self { counter: Counter(0), is_timestamp: false, value: 0 };
}

/// Packs records into bytes. Ranks also use this to send each other records.
#[derive(Clone, Debug, Default)]
pub(crate) struct RecordEncoder {
    bytes: Vec<u8>,
    previous: Previous,
}

impl RecordEncoder {
    /// A name over 64 KiB is cut.
    pub(crate) fn push(&mut self, record: &Record) {
        let name = &record.name[..record.name.len().min(MAX_NAME_LEN)];
        let member_len = name.len().saturating_sub(record.file_name().len());
        let own_id = record.id != Record::id_of(name);
        let (values, places) = (record.values(), &self.previous.places);
        let same_keys = places.len() == values.len()
            && places.iter().zip(values).all(|(place, &(counter, _))| place.counter == counter);
        let flags =
            [(OWN_ID, own_id), (MEMBER, member_len > 0), (SAME_KEYS, same_keys), (CHANGES_ONLY, true)]
                .into_iter()
                .fold(record.kind as u8, |flags, (flag, is_set)| if is_set { flags | flag } else { flags });

        self.bytes.extend([record.layer as u8, flags]);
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
        self.previous.places.resize(values.len(), Place::EMPTY);
        let mut before = 0;
        for (place, &(counter, _)) in self.previous.places.iter_mut().zip(values) {
            if place.counter != counter {
                (place.counter, place.is_timestamp) = (counter, counter.unit() == Some(Unit::Timestamp));
            }
            let key = u64::from(counter.0 - before) << 1 | u64::from(place.is_timestamp);
            varint::put(key, &mut |byte| self.bytes.push(byte));
            before = counter.0;
        }
    }

    fn put_changes(&mut self, values: &[(Counter, i64)]) {
        let Self { bytes, previous: Previous { timestamp, places, .. } } = self;
        let (start, bitmap_len) = (bytes.len(), values.len().div_ceil(8));
        bytes.resize(start + bitmap_len + values.len() * varint::MAX_LEN, 0);
        let (bitmap, room) = bytes[start..].split_at_mut(bitmap_len);
        let mut len = 0;
        for (at, (place, &(_, value))) in places.iter_mut().zip(values).enumerate() {
            if place.value != value {
                place.value = value;
                bitmap[at / 8] |= 1 << (at % 8);
                let base = if place.is_timestamp { std::mem::replace(timestamp, value) } else { 0 };
                varint::put_signed(value.wrapping_sub(base), &mut |byte| {
                    room[len] = byte;
                    len += 1;
                });
            }
        }
        bytes.truncate(start + bitmap_len + len);
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}

/// How many bytes the two start with alike.
fn common_len(one: &[u8], other: &[u8]) -> usize {
    let words = one.as_chunks::<8>().0.iter().zip(other.as_chunks().0).take_while(|(a, b)| a == b).count();
    8 * words + one[8 * words..].iter().zip(&other[8 * words..]).take_while(|(a, b)| a == b).count()
}

/// Iterates over packed records, skipping those of layers that this version doesn't know.
#[derive(Debug)]
pub(crate) struct RecordDecoder<B> {
    bytes: B,
    at: usize,
    previous: Previous,
}

impl<B: AsRef<[u8]>> RecordDecoder<B> {
    pub(crate) fn new(bytes: B) -> Self {
        Self { bytes, at: 0, previous: Previous::default() }
    }

    /// After the last record: whether all bytes made sense.
    pub(crate) fn reached_end(&self) -> bool {
        self.at == self.bytes.as_ref().len()
    }

    /// Passes over the next record, and returns how many counters it has.
    pub(crate) fn skip_one(&mut self) -> Option<usize> {
        self.advance().map(|_| self.previous.places.len())
    }

    /// The next record that is `wanted`, which is asked before a record has any counters. Passing one over costs
    /// much less than decoding it.
    pub(crate) fn next_where(&mut self, mut wanted: impl FnMut(&Record) -> bool) -> Option<Record> {
        loop {
            if let Some(mut record) = self.advance()?.filter(&mut wanted) {
                record.reserve(self.previous.places.len());
                let known = self.previous.places.iter().filter(|place| place.counter.definition().is_some());
                known.for_each(|place| record.set(place.counter, place.value));
                return Some(record);
            }
        }
    }

    /// Makes the next record the previous one. Returns it without its counters, if its layer is known.
    #[inline]
    fn advance(&mut self) -> Option<Option<Record>> {
        let bytes = self.bytes.as_ref();
        let mut input = &bytes[self.at..];
        let &[layer, flags] = input.split_off(..2)? else { return None };
        let layer = Layer::from_number(layer);
        let record = self.previous.take_head(layer.unwrap_or(Layer::Posix), flags, &mut input)?;
        if flags & SAME_KEYS == 0 {
            self.previous.take_keys(&mut input)?;
        }
        self.previous.take_values(flags, &mut input)?;
        self.at = bytes.len() - input.len();
        Some(layer.map(|_| record))
    }
}

impl<B: AsRef<[u8]>> Iterator for RecordDecoder<B> {
    type Item = Record;

    fn next(&mut self) -> Option<Record> {
        self.next_where(|_| true)
    }
}

impl Previous {
    /// Takes all up to the keys.
    fn take_head(&mut self, layer: Layer, flags: u8, input: &mut &[u8]) -> Option<Record> {
        let shared = *input.split_off_first()?;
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
        Some(record)
    }

    fn take_keys(&mut self, input: &mut &[u8]) -> Option<()> {
        let len = usize::try_from(varint::take(input)?).ok().filter(|&len| len <= MAX_COUNTERS)?;
        self.places.resize(len, Place::EMPTY);
        let mut counter = Counter(0);
        for place in &mut self.places {
            let key = varint::take(input)?;
            counter.0 = counter.0.checked_add((key >> 1).try_into().ok()?)?;
            (place.counter, place.is_timestamp) = (counter, key & 1 != 0);
        }
        Some(())
    }

    fn take_values(&mut self, flags: u8, input: &mut &[u8]) -> Option<()> {
        let mut rest = *input;
        let bitmap =
            if flags & CHANGES_ONLY != 0 { rest.split_off(..self.places.len().div_ceil(8))? } else { &[] };
        for (at, place) in self.places.iter_mut().enumerate() {
            if bitmap.get(at / 8).is_none_or(|bits| bits >> (at % 8) & 1 != 0) {
                place.value = varint::take_signed(&mut rest)?;
                if place.is_timestamp {
                    place.value = place.value.wrapping_add(self.timestamp);
                    self.timestamp = place.value;
                }
            }
        }
        *input = rest;
        Some(())
    }
}

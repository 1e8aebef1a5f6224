//! Iterates over packed records.

use std::ops::Range;

use iotrace_counters::{Brief, Counter, Kind, Layer, Rank, Record, varint};

use super::{
    BRIEF, KEY_BITS, KIND, MARK, MAX_NAME_LEN, MEMBER, MOMENT, OWN_ID, Previous, SAME_KEYS, StoredCounter,
    set_bits,
};
use crate::schema::MAX_COUNTERS;

#[derive(Debug)]
pub(crate) struct RecordDecoder<B> {
    bytes: B,
    at: usize,
    /// Where those are that have not been taken. `None` in version 1, which has them among the other values.
    times: Option<Range<usize>>,
    previous: Previous,
    /// The previous record, if it was one.
    brief: Option<Brief>,
}

/// What a record has besides its name and counters.
struct Head {
    layer: Layer,
    rank: Rank,
    kind: Kind,
    /// `None` if it follows from the name.
    id: Option<u64>,
    member_len: u32,
}

impl<B: AsRef<[u8]>> RecordDecoder<B> {
    pub(crate) fn new(bytes: B) -> Self {
        let all = bytes.as_ref();
        let times = all.strip_prefix(&[MARK]).map(|mut rest| {
            let len = varint::take(&mut rest).unwrap_or(u64::MAX) as usize;
            let start = all.len() - rest.len();
            // A length that is wrong leads past the end, where nothing decodes.
            start..start.saturating_add(len)
        });
        let at = times.as_ref().map_or(0, |times| times.end);
        Self { at, bytes, times, previous: Previous::default(), brief: None }
    }

    /// After the last record: whether all bytes made sense.
    pub(crate) fn reached_end(&self) -> bool {
        self.at == self.bytes.as_ref().len() && self.times.as_ref().is_none_or(Range::is_empty)
    }

    /// Passes over the next record, and returns how many counters it has.
    pub(crate) fn skip_one(&mut self) -> Option<usize> {
        self.advance()?;
        Some(if self.brief.is_some() { Brief::COUNTERS } else { self.previous.counters.len() })
    }

    /// The next record that is `wanted`, which is asked before a record has any counters. Passing one over costs
    /// much less than decoding it.
    pub(crate) fn next_where(&mut self, mut wanted: impl FnMut(&Record) -> bool) -> Option<Record> {
        let mut record = Record::new(Layer::POSIX, Rank::All, "");
        while self.next_name(&mut record) {
            if wanted(&record) {
                self.fill(&mut record);
                return Some(record);
            }
        }
        None
    }

    /// Makes `record` the next one, without its counters. False if there is none.
    #[inline]
    pub(crate) fn next_name(&mut self, record: &mut Record) -> bool {
        let Some(Head { layer, rank, kind, id, member_len }) = self.advance() else { return false };
        record.reuse(layer, rank, &self.previous.name);
        (record.kind, record.id, record.member_len) = (kind, id.unwrap_or(record.id), member_len);
        true
    }

    /// Gives the record of [`next_name`](Self::next_name) its counters.
    #[inline]
    pub(crate) fn fill(&self, record: &mut Record) {
        match &self.brief {
            Some(brief) => brief.fill(record),
            None => self.previous.fill(record),
        }
    }

    /// That record, if it was stored as a brief.
    pub(crate) fn brief(&self) -> Option<&Brief> {
        self.brief.as_ref()
    }

    /// Makes the next record the previous one.
    #[inline]
    fn advance(&mut self) -> Option<Head> {
        let bytes = self.bytes.as_ref();
        let mut input = bytes.get(self.at..)?;
        let &[layer, flags] = input.split_off(..2)? else { return None };
        let head = self.previous.take_head(layer, flags, &mut input)?;
        if let Some(untaken) = &mut self.times {
            let mut times = &bytes[untaken.clone()];
            self.brief = None;
            if flags & BRIEF != 0 {
                self.brief = Some(self.previous.take_brief(&mut input, &mut times)?);
            } else {
                if flags & SAME_KEYS == 0 {
                    self.previous.take_keys(KEY_BITS, &mut input)?;
                }
                self.previous.take_changes(&mut input, &mut times)?;
            }
            untaken.start = untaken.end - times.len();
        } else {
            self.previous.take_keys(1, &mut input)?;
            self.previous.take_all_values(&mut input)?;
        }
        self.at = bytes.len() - input.len();
        Some(head)
    }
}

impl<B: AsRef<[u8]>> Iterator for RecordDecoder<B> {
    type Item = Record;

    fn next(&mut self) -> Option<Record> {
        self.next_where(|_| true)
    }
}

impl Previous {
    fn fill(&self, record: &mut Record) {
        record.reserve(self.counters.len());
        let known = self.counters.iter().filter(|stored| stored.counter.definition().is_some());
        known.for_each(|stored| record.set(stored.counter, stored.value));
    }

    /// Takes all up to the keys.
    fn take_head(&mut self, layer: u8, flags: u8, input: &mut &[u8]) -> Option<Head> {
        let shared = *input.split_off_first()?;
        let fresh = usize::try_from(varint::take(input)?).ok()?;
        if usize::from(shared) > self.name.len() || fresh > MAX_NAME_LEN {
            return None;
        }
        self.name.truncate(shared.into());
        self.name.extend_from_slice(input.split_off(..fresh)?);

        let (layer, kind) = (Layer::try_from(layer).ok()?, Kind::from_number(flags & KIND)?);
        let mut head = Head { layer, rank: Rank::All, kind, id: None, member_len: 0 };
        if flags & OWN_ID != 0 {
            head.id = Some(u64::from_le_bytes(input.split_off(..8)?.try_into().ok()?));
        }
        if flags & MEMBER != 0 {
            head.member_len = varint::take(input).filter(|&len| len <= self.name.len() as u64)? as u32;
        }
        if let Some(rank) = varint::take(input)?.checked_sub(1) {
            head.rank = Rank::One(rank.try_into().ok()?);
        }
        Some(head)
    }

    /// The lowest `bits` of a key tell whether its value is a time.
    fn take_keys(&mut self, bits: u32, input: &mut &[u8]) -> Option<()> {
        let len = usize::try_from(varint::take(input)?).ok().filter(|&len| len <= MAX_COUNTERS)?;
        self.counters.resize(len, StoredCounter::EMPTY);
        let mut counter = Counter(0);
        for stored in &mut self.counters {
            let key = varint::take(input)?;
            counter.0 = counter.0.checked_add((key >> bits).try_into().ok()?)?;
            (stored.counter, stored.time) = (counter, (key % (1 << bits)) as u8);
        }
        Some(())
    }

    fn take_changes(&mut self, input: &mut &[u8], times: &mut &[u8]) -> Option<()> {
        for counters in self.counters.chunks_mut(8) {
            for at in set_bits(*input.split_off_first()?) {
                let stored = counters.get_mut(at)?;
                let value =
                    if stored.time == 0 { varint::take_signed(input) } else { varint::take_signed(times) };
                stored.set(value?, &mut self.moment);
            }
        }
        Some(())
    }

    fn take_all_values(&mut self, input: &mut &[u8]) -> Option<()> {
        for stored in &mut self.counters {
            stored.set(varint::take_signed(input)?, &mut self.moment);
        }
        Some(())
    }
}

impl StoredCounter {
    #[inline]
    fn set(&mut self, stored: i64, previous_moment: &mut i64) {
        self.value = stored;
        if self.time == MOMENT {
            self.value = stored.wrapping_add(*previous_moment);
            *previous_moment = self.value;
        }
    }
}

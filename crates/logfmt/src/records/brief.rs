//! What stands in place of a record's keys and values if it is a [`Brief`].

use std::mem::replace;

use iotrace_counters::{Brief, Direction, OnlyAccess, varint};

use super::{Previous, set_bits};

// What a brief has. The first two are by direction.
const ACCESS: [u8; 2] = [0x01, 0x02];
const UNALIGNED_IN_MEMORY: u8 = 0x04;
const UNALIGNED_IN_FILE: u8 = 0x08;
const OPEN_PERIOD: u8 = 0x10;
const CLOSE_PERIOD: u8 = 0x20;

impl Previous {
    #[inline]
    pub(super) fn put_brief(&mut self, brief: &Brief, bytes: &mut Vec<u8>, times: &mut Vec<u8>) {
        let &Brief { opens, closes, meta_calls, stats, mode, file_alignment, access, .. } = brief;
        let bit_if = |is_so: bool, bit: u8| if is_so { bit } else { 0 };
        let contents = bit_if(brief.open_period != [0; 2], OPEN_PERIOD)
            | bit_if(brief.close_period != [0; 2], CLOSE_PERIOD)
            | access.map_or(0, |access| {
                ACCESS[access.direction as usize]
                    | bit_if(access.is_unaligned_in_memory, UNALIGNED_IN_MEMORY)
                    | bit_if(access.is_unaligned_in_file, UNALIGNED_IN_FILE)
            });
        let (offset, len) = access.map_or((0, 0), |access| (access.offset, access.bytes));
        let numbers = [opens, closes, meta_calls, stats, mode, file_alignment, offset, len];
        let old_numbers = replace(&mut self.brief_numbers, numbers);
        let changed = (0..8).fold(0, |bitmap, at| bitmap | bit_if(numbers[at] != old_numbers[at], 1 << at));
        bytes.extend([contents, changed]);
        set_bits(changed).for_each(|at| varint::append_signed(numbers[at], bytes));

        let mut put_period = |[start, end]: [i64; 2], times: &mut Vec<u8>| {
            varint::append_signed(start.wrapping_sub(replace(&mut self.moment, end)), times);
            varint::append_signed(end.wrapping_sub(start), times);
        };
        varint::append_signed(brief.meta_nanos, times);
        if contents & OPEN_PERIOD != 0 {
            put_period(brief.open_period, times);
        }
        if let Some(access) = access {
            varint::append_signed(access.nanos, times);
            put_period(access.period, times);
        }
        if contents & CLOSE_PERIOD != 0 {
            put_period(brief.close_period, times);
        }
    }

    #[inline]
    pub(super) fn take_brief(&mut self, input: &mut &[u8], times: &mut &[u8]) -> Option<Brief> {
        let &[contents, changed] = input.split_off(..2)? else { return None };
        for at in set_bits(changed) {
            self.brief_numbers[at] = varint::take_signed(input)?;
        }
        let [opens, closes, meta_calls, stats, mode, file_alignment, offset, bytes] = self.brief_numbers;
        let mut brief = Brief { opens, closes, meta_calls, stats, mode, file_alignment, ..Brief::default() };

        let mut take_period = |times: &mut &[u8]| {
            let start = self.moment.wrapping_add(varint::take_signed(times)?);
            self.moment = start.wrapping_add(varint::take_signed(times)?);
            Some([start, self.moment])
        };
        let has = |bit: u8| contents & bit != 0;
        brief.meta_nanos = varint::take_signed(times)?;
        if has(OPEN_PERIOD) {
            brief.open_period = take_period(times)?;
        }
        if let Some(direction) = Direction::BOTH.into_iter().find(|&side| has(ACCESS[side as usize])) {
            brief.access = Some(OnlyAccess {
                direction,
                offset,
                bytes,
                nanos: varint::take_signed(times)?,
                period: take_period(times)?,
                is_unaligned_in_memory: has(UNALIGNED_IN_MEMORY),
                is_unaligned_in_file: has(UNALIGNED_IN_FILE),
            });
        }
        if has(CLOSE_PERIOD) {
            brief.close_period = take_period(times)?;
        }
        Some(brief)
    }
}

#[cfg(test)]
mod tests {
    use iotrace_counters::{Layer, Rank, Record};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::{RecordDecoder, RecordEncoder};

    /// Often one that the previous brief had, too.
    fn number() -> impl Strategy<Value = i64> + Clone {
        prop_oneof![0..2_i64, any::<i64>()]
    }

    fn brief() -> impl Strategy<Value = Brief> {
        let period = || prop::array::uniform2(number());
        let access = (any::<[bool; 3]>(), prop::array::uniform3(number()), period()).prop_map(
            |([writes, is_unaligned_in_memory, is_unaligned_in_file], [offset, bytes, nanos], period)| {
                OnlyAccess {
                    direction: Direction::BOTH[usize::from(writes)],
                    offset,
                    bytes,
                    nanos,
                    period,
                    is_unaligned_in_memory,
                    is_unaligned_in_file,
                }
            },
        );
        (prop::array::uniform7(number()), period(), period(), prop::option::of(access)).prop_map(
            |(numbers, open_period, close_period, access)| {
                let [opens, closes, meta_calls, stats, mode, file_alignment, meta_nanos] = numbers;
                Brief {
                    opens,
                    closes,
                    meta_calls,
                    stats,
                    mode,
                    file_alignment,
                    meta_nanos,
                    open_period,
                    close_period,
                    access,
                }
            },
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn briefs_round_trip_among_whole_records(files in prop::collection::vec((brief(), "[ab]{0,3}", any::<bool>()), 0..20)) {
            let (mut encoder, mut records) = (RecordEncoder::default(), Vec::new());
            for (brief, name, is_whole) in files {
                let mut record = Record::new(Layer::POSIX, Rank::One(3), name);
                brief.fill(&mut record);
                assert!(record.values().len() <= Brief::COUNTERS);
                if is_whole { encoder.push(&record) } else { encoder.push_brief(&record.name, record.rank, &brief) }
                records.push(record);
            }
            let mut decoder = RecordDecoder::new(encoder.to_payload());
            assert_eq!(decoder.by_ref().collect::<Vec<_>>(), records);
            assert!(decoder.reached_end());
        }
    }
}

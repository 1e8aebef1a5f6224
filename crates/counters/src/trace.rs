//! Single calls, and their compact encoding: each is stored as its difference from the previous one.

use crate::{Direction, Layer, varint};

/// One data call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    pub layer: Layer,
    pub direction: Direction,
    /// The id of the file's or dataset's record.
    pub record: u64,
    /// `None` where the call has no byte offset, or it is not known.
    pub offset: Option<i64>,
    pub length: i64,
    /// Unix time in nanoseconds; clock ticks while in the live state.
    pub start: i64,
    pub end: i64,
}

/// With all these bits set, the layer's number follows in a byte. Such layers share what is expected of them.
const LAYER: u8 = 0x07;
const WRITE: u8 = 0x08;
const NEW_RECORD: u8 = 0x10;
const NEW_LENGTH: u8 = 0x20;
const NEW_GAP: u8 = 0x40;
const NO_OFFSET: u8 = 0x80;

/// What the next event of one layer is expected to look like.
#[derive(Clone, Copy, Debug, Default)]
struct Expected {
    record: u64,
    length: i64,
    end_offset: i64,
    gap: i64,
}

impl Expected {
    #[inline(always)]
    fn gap_before(&self, event: &Event) -> i64 {
        event.offset.map_or(self.gap, |offset| offset.wrapping_sub(self.end_offset))
    }
}

impl Event {
    #[inline(always)]
    fn flags(&self) -> u8 {
        self.layer.number().min(LAYER)
            | flag(WRITE, self.direction == Direction::Write)
            | flag(NO_OFFSET, self.offset.is_none())
    }
}

#[inline(always)]
fn flag(bit: u8, set: bool) -> u8 {
    if set { bit } else { 0 }
}

/// The state that the encoder and the decoder of one run of events keep in step.
#[derive(Clone, Debug, Default)]
pub struct Codec {
    layers: [Expected; LAYER as usize + 1],
    end: i64,
}

impl Codec {
    /// The most bytes that one event takes.
    pub const MAX_LEN: usize = 2 + 5 * varint::MAX_LEN;

    #[inline]
    pub fn put(&mut self, event: &Event, out: &mut impl FnMut(u8)) {
        let expected = &self.layers[usize::from(event.flags() & LAYER)];
        let gap = expected.gap_before(event);
        let flags = event.flags()
            | flag(NEW_RECORD, event.record != expected.record)
            | flag(NEW_LENGTH, event.length != expected.length)
            | flag(NEW_GAP, gap != expected.gap);
        out(flags);
        if flags & LAYER == LAYER {
            out(event.layer.number());
        }
        if flags & NEW_RECORD != 0 {
            varint::put(event.record, out);
        }
        if flags & NEW_LENGTH != 0 {
            varint::put_signed(event.length, out);
        }
        if flags & NEW_GAP != 0 {
            varint::put_signed(gap, out);
        }
        varint::put_signed(event.start.wrapping_sub(self.end), out);
        varint::put(event.end.wrapping_sub(event.start) as u64, out);
        self.expect_after(event, gap);
    }

    /// Takes one event off the front of `input`; `None` if it is malformed.
    pub fn take(&mut self, input: &mut &[u8]) -> Option<Event> {
        let flags = *input.split_off_first()?;
        let layer = if flags & LAYER == LAYER { *input.split_off_first()? } else { flags & LAYER };
        let (layer, expected) = (Layer::try_from(layer).ok()?, self.layers[usize::from(flags & LAYER)]);
        let record = if flags & NEW_RECORD != 0 { varint::take(input)? } else { expected.record };
        let length = if flags & NEW_LENGTH != 0 { varint::take_signed(input)? } else { expected.length };
        let gap = if flags & NEW_GAP != 0 { varint::take_signed(input)? } else { expected.gap };
        let start = self.end.wrapping_add(varint::take_signed(input)?);
        let event = Event {
            layer,
            direction: if flags & WRITE != 0 { Direction::Write } else { Direction::Read },
            record,
            offset: (flags & NO_OFFSET == 0).then(|| expected.end_offset.wrapping_add(gap)),
            length,
            start,
            end: start.wrapping_add(varint::take(input)? as i64),
        };
        self.expect_after(&event, gap);
        Some(event)
    }

    #[inline]
    fn expect_after(&mut self, event: &Event, gap: i64) {
        let expected = &mut self.layers[usize::from(event.flags() & LAYER)];
        let end_offset = event.offset.map_or(expected.end_offset, |at| at.wrapping_add(event.length));
        *expected = Expected { record: event.record, length: event.length, end_offset, gap };
        self.end = event.end;
    }
}

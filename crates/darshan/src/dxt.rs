//! The DXT modules: every read and write of one rank on one file.

use iotrace_counters::trace::Event;
use iotrace_counters::{Direction, Layer, Text};

use crate::error::Fault;
use crate::names::printable;
use crate::region::{Region, RegionWriter, float, float_word, until_nul};
use crate::seconds::Origin;

const HOST_LEN: usize = 64;

/// The version that we write. The next, which adds a thread to each segment, is read, but PyDarshan rejects it.
pub(crate) fn version(layer: Layer) -> u32 {
    if layer == Layer::POSIX { 1 } else { 2 }
}

/// What follows the id and rank.
pub(crate) struct Trace {
    pub(crate) host: Text,
    /// Each with its `pthread_t`, or 0.
    pub(crate) events: Vec<(i64, Event)>,
}

impl Trace {
    pub(crate) fn decode(
        region: &mut Region,
        (layer, module_version): (Layer, u32),
        record: u64,
        origin: Origin,
    ) -> Result<Self, Fault> {
        let [_is_shared] = region.array()?;
        let host = until_nul(region.bytes(HOST_LEN)?).into();
        let [writes, reads] = region.array()?;
        if writes < 0 || reads < 0 {
            return Err(Fault::Malformed("a length is impossible"));
        }
        let mut events = Vec::new();
        for (direction, count) in [(Direction::Write, writes), (Direction::Read, reads)] {
            for _ in 0..count {
                let [offset, length, start, end] = region.array()?;
                let [thread] = if module_version > version(layer) { region.array()? } else { [0] };
                let offset = (offset != -1 && module_version >= version(layer)).then_some(offset);
                let [start, end] = [start, end].map(|time| origin.absolute(float(time)));
                events.push((thread, Event { layer, direction, record, offset, length, start, end }));
            }
        }
        Ok(Self { host, events })
    }
}

/// `events` are the writes and then the reads, of which `counts` tells.
pub(crate) fn encode(
    (id, rank): (u64, u32),
    host: &[u8],
    (counts, events): ([i64; 2], impl Iterator<Item = Event>),
    origin: Origin,
    region: &mut RegionWriter,
) {
    region.words([id as i64, rank.into(), 0]);
    region.padded(&printable(host), HOST_LEN);
    region.words(counts);
    for event in events {
        let [start, end] = [event.start, event.end].map(|time| float_word(origin.relative(time)));
        region.words([event.offset.unwrap_or(-1), event.length, start, end]);
    }
    region.end_record();
}

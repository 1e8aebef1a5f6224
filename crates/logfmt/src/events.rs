//! The payload of a section of trace events: those of one thread, in the order in which the calls ended.

use iotrace_counters::trace::{Codec, Event};
use iotrace_counters::varint;

/// An event, and who made the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Traced {
    pub rank: u32,
    /// The [number](crate::Thread::number) of the thread in its process.
    pub thread: u32,
    pub event: Event,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct EventEncoder {
    pub(crate) bytes: Vec<u8>,
    caller: (u32, u32),
    codec: Codec,
}

impl EventEncoder {
    /// Whether `traced` belongs in this payload.
    pub(crate) fn takes(&self, traced: &Traced) -> bool {
        self.bytes.is_empty() || self.caller == (traced.rank, traced.thread)
    }

    pub(crate) fn push(&mut self, traced: &Traced) {
        let first = self.bytes.is_empty();
        let out = &mut |byte| self.bytes.push(byte);
        if first {
            self.caller = (traced.rank, traced.thread);
            varint::put(traced.rank.into(), out);
            varint::put(traced.thread.into(), out);
        }
        self.codec.put(&traced.event, out);
    }
}

pub(crate) struct EventDecoder<B> {
    bytes: B,
    at: usize,
    rank: u32,
    thread: u32,
    codec: Codec,
}

impl<B: AsRef<[u8]>> EventDecoder<B> {
    pub(crate) fn new(bytes: B) -> Option<Self> {
        let mut input = bytes.as_ref();
        let rank = varint::take(&mut input)?.try_into().ok()?;
        let thread = varint::take(&mut input)?.try_into().ok()?;
        let at = bytes.as_ref().len() - input.len();
        Some(Self { bytes, at, rank, thread, codec: Codec::default() })
    }

    /// After the last event: whether all bytes made sense.
    pub(crate) fn reached_end(&self) -> bool {
        self.at == self.bytes.as_ref().len()
    }
}

impl<B: AsRef<[u8]>> Iterator for EventDecoder<B> {
    type Item = Traced;

    fn next(&mut self) -> Option<Traced> {
        let bytes = self.bytes.as_ref();
        let mut input = &bytes[self.at..];
        let event = self.codec.take(&mut input)?;
        self.at = bytes.len() - input.len();
        Some(Traced { rank: self.rank, thread: self.thread, event })
    }
}

//! The frame around each independent part of a log: kind, run, lengths, checksum and a deflated payload.

use std::borrow::Cow;
use std::io::{self, Write};

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Opens every section, so that a reader can find the next one after damage.
pub(crate) const MARKER: &[u8; 4] = b"\xf1SEC";
const CHECKED_LEN: usize = 24;
pub(crate) const HEADER_LEN: usize = CHECKED_LEN + 8;

/// The most that one payload may inflate to.
pub(crate) const MAX_RAW_LEN: usize = 16 << 20;
/// The most that one payload may inflate by. It bounds what a small file can make a reader do.
const MAX_RATIO: usize = 64;
/// Writers start a new section once a payload is this long.
pub(crate) const FULL_LEN: usize = 256 << 10;
/// Below this, setting up the compressor would be most of what a tiny process pays for tracing.
const WORTH_DEFLATING: usize = 4 << 10;

pub(crate) mod kind {
    pub(crate) const END: u16 = 0;
    pub(crate) const RUN: u16 = 1;
    pub(crate) const SCHEMA: u16 = 2;
    pub(crate) const FACTS: u16 = 3;
    pub(crate) const PROCESSES: u16 = 4;
    pub(crate) const RECORDS: u16 = 5;
    pub(crate) const EVENTS: u16 = 6;
    pub(crate) const STRIPING: u16 = 7;

    pub(crate) fn describe(kind: u16) -> &'static str {
        match kind {
            END => "the end mark",
            RUN => "a run's description",
            SCHEMA => "the list of counters",
            FACTS => "versions, hints and warnings",
            PROCESSES => "totals per process",
            RECORDS => "records",
            EVENTS => "trace events",
            STRIPING => "Lustre striping",
            _ => "of unknown content",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Section {
    pub(crate) kind: u16,
    /// The id of the one process that it is of, where that is known. It is not stored.
    pub(crate) process: Option<u64>,
    deflated: bool,
    raw_len: usize,
    /// So many bytes at the start are not worth deflating.
    noise_len: usize,
    stored: Vec<u8>,
}

impl Section {
    pub(crate) fn new(kind: u16, raw: Vec<u8>) -> Self {
        Self { kind, process: None, deflated: false, raw_len: raw.len(), noise_len: 0, stored: raw }
    }

    /// Only the last `len` bytes are worth deflating.
    pub(crate) fn with_noise_before_last(self, len: usize) -> Self {
        Self { noise_len: self.raw_len - len, ..self }
    }

    pub(crate) fn deflate(&mut self) {
        if let Some(stored) = self.deflated_payload() {
            (self.stored, self.deflated) = (stored, true);
        }
    }

    /// `None` if it is deflated already, or would gain nothing.
    fn deflated_payload(&self) -> Option<Vec<u8>> {
        if self.deflated || self.raw_len < WORTH_DEFLATING {
            return None;
        }
        let (mut stored, (noise, rest)) =
            (Vec::with_capacity(self.raw_len), self.stored.split_at(self.noise_len));
        // As "stored" blocks of the deflate stream, none of them the last.
        for block in noise.chunks(u16::MAX.into()) {
            let len = block.len() as u16;
            stored.extend([&[0][..], &len.to_le_bytes(), &(!len).to_le_bytes()].concat());
            stored.extend_from_slice(block);
        }
        let status =
            Compress::new(Compression::fast(), false).compress_vec(rest, &mut stored, FlushCompress::Finish);
        // Padding keeps even very regular data within the ratio that readers accept.
        stored.resize(stored.len().max(self.raw_len.div_ceil(MAX_RATIO)), 0);
        stored.shrink_to_fit();
        matches!(status, Ok(Status::StreamEnd)).then_some(stored)
    }

    /// `None` if it does not inflate to its stated length.
    pub(crate) fn raw(&self) -> Option<Cow<'_, [u8]>> {
        if !self.deflated {
            return Some(Cow::Borrowed(&self.stored));
        }
        let mut raw = Vec::with_capacity(self.raw_len);
        let status = Decompress::new(false).decompress_vec(&self.stored, &mut raw, FlushDecompress::Finish);
        (matches!(status, Ok(Status::StreamEnd)) && raw.len() == self.raw_len).then_some(Cow::Owned(raw))
    }

    pub(crate) fn write(&self, run: u64, out: &mut impl Write) -> io::Result<()> {
        if self.raw_len > MAX_RAW_LEN {
            return Err(io::Error::other("a section of the log is over the limit of 16 MiB"));
        }
        let fresh = self.deflated_payload();
        let stored = fresh.as_ref().unwrap_or(&self.stored);
        let header = [
            &MARKER[..],
            &self.kind.to_le_bytes(),
            &u16::from(self.deflated || fresh.is_some()).to_le_bytes(),
            &run.to_le_bytes(),
            &(stored.len() as u32).to_le_bytes(),
            &(self.raw_len as u32).to_le_bytes(),
        ]
        .concat();
        out.write_all(&header)?;
        out.write_all(&checksum(&header, stored).to_le_bytes())?;
        out.write_all(stored)
    }
}

fn checksum(header: &[u8], stored: &[u8]) -> u64 {
    xxh3_64_with_seed(stored, xxh3_64_with_seed(header, 0))
}

/// A section's header, as yet untrusted.
pub(crate) struct Header<'a> {
    bytes: &'a [u8; HEADER_LEN],
    rest: &'a [u8],
}

impl<'a> Header<'a> {
    pub(crate) fn at_start_of(input: &'a [u8]) -> Option<Self> {
        let (bytes, rest) = input.split_first_chunk()?;
        bytes.starts_with(MARKER).then_some(Self { bytes, rest })
    }

    fn field(&self, at: usize, len: usize) -> u64 {
        self.bytes[at..at + len].iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
    }

    pub(crate) fn kind(&self) -> u16 {
        self.field(4, 2) as u16
    }

    pub(crate) fn run(&self) -> u64 {
        self.field(8, 8)
    }

    /// The length of the whole section.
    pub(crate) fn span(&self) -> usize {
        HEADER_LEN + self.field(16, 4) as usize
    }

    /// Checks the lengths, then the checksum, before anything is allocated.
    pub(crate) fn section(&self) -> Result<Section, &'static str> {
        let (encoding, stored_len, raw_len) =
            (self.field(6, 2), self.span() - HEADER_LEN, self.field(20, 4) as usize);
        if raw_len.max(stored_len) > MAX_RAW_LEN {
            return Err("the section is over the limit of 16 MiB");
        }
        if raw_len > stored_len * MAX_RATIO {
            return Err("the section would inflate by more than the limit of 64 times");
        }
        let stored = self.rest.get(..stored_len).ok_or("the file ends within the section")?;
        if checksum(&self.bytes[..CHECKED_LEN], stored) != self.field(CHECKED_LEN, 8) {
            return Err("the checksum is wrong");
        }
        if encoding > 1 {
            return Err("the compression method is unknown");
        }
        let deflated = encoding == 1;
        let raw_len = if deflated { raw_len } else { stored_len };
        Ok(Section {
            kind: self.kind(),
            process: None,
            deflated,
            raw_len,
            noise_len: 0,
            stored: stored.to_vec(),
        })
    }
}

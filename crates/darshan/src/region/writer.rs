//! Writes a region as it is filled: little-endian, in zlib.

use std::io::{self, Write};

use flate2::{Compress, Compression, FlushCompress, Status};

/// A reader holds one whole stream in memory.
const STREAM_LEN: u64 = 4 << 20;
/// So much is compressed and passed on at a time.
const PIECE_LEN: usize = 64 << 10;

/// The first error is kept for [`finish`](Self::finish), and nothing is written after it.
pub(crate) struct RegionWriter<'a> {
    out: &'a mut dyn Write,
    pending: Vec<u8>,
    /// `None` between streams.
    stream: Option<Compress>,
    /// The length of the region so far.
    written: io::Result<u64>,
}

impl<'a> RegionWriter<'a> {
    pub(crate) fn new(out: &'a mut dyn Write) -> Self {
        Self { out, pending: Vec::new(), stream: None, written: Ok(0) }
    }

    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        self.pending.extend_from_slice(bytes);
        if self.pending.len() >= PIECE_LEN {
            self.compress(FlushCompress::None);
        }
    }

    /// Text in a field of `len` bytes that ends in at least one NUL.
    pub(crate) fn padded(&mut self, text: &str, len: usize) {
        let mut field = text.as_bytes()[..text.floor_char_boundary(len - 1)].to_vec();
        field.resize(len, 0);
        self.bytes(&field);
    }

    pub(crate) fn words(&mut self, words: impl IntoIterator<Item = i64>) {
        words.into_iter().for_each(|word| self.bytes(&word.to_le_bytes()));
    }

    /// Streams end only between records, as in Darshan's own logs.
    pub(crate) fn end_record(&mut self) {
        if self.stream.as_ref().is_some_and(|stream| stream.total_in() >= STREAM_LEN) {
            self.compress(FlushCompress::Finish);
        }
    }

    /// Returns its length. A region without records has no bytes at all: Drishti crashes on an empty stream.
    pub(crate) fn finish(mut self) -> io::Result<u64> {
        if self.stream.is_some() || !self.pending.is_empty() {
            self.compress(FlushCompress::Finish);
        }
        self.written
    }

    fn compress(&mut self, flush: FlushCompress) {
        if let Ok(before) = self.written {
            self.written = self.pass_on(flush).map(|len| before + len);
        }
        self.pending.clear();
    }

    fn pass_on(&mut self, flush: FlushCompress) -> io::Result<u64> {
        let stream = self.stream.get_or_insert_with(|| Compress::new(Compression::default(), true));
        let (taken_before, given_before) = (stream.total_in(), stream.total_out());
        let mut piece = Vec::with_capacity(PIECE_LEN);
        loop {
            piece.clear();
            let rest = &self.pending[(stream.total_in() - taken_before) as usize..];
            let status = stream.compress_vec(rest, &mut piece, flush)?;
            self.out.write_all(&piece)?;
            let given = stream.total_out() - given_before;
            if status == Status::StreamEnd {
                self.stream = None;
                return Ok(given);
            }
            if flush == FlushCompress::None && stream.total_in() - taken_before == self.pending.len() as u64 {
                return Ok(given);
            }
        }
    }
}

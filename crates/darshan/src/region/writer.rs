//! Builds a region in memory: little-endian, in zlib.

use std::io::Write;

use flate2::write::ZlibEncoder;

/// A reader holds one whole stream in memory.
const STREAM_LEN: usize = 4 << 20;

#[derive(Default)]
pub(crate) struct RegionWriter {
    pending: Vec<u8>,
    stored: Vec<u8>,
}

impl RegionWriter {
    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        self.pending.extend_from_slice(bytes);
    }

    /// Text in a field of `len` bytes that ends in at least one NUL.
    pub(crate) fn padded(&mut self, text: &str, len: usize) {
        let end = self.pending.len() + len;
        self.bytes(&text.as_bytes()[..text.floor_char_boundary(len - 1)]);
        self.pending.resize(end, 0);
    }

    pub(crate) fn words(&mut self, words: impl IntoIterator<Item = i64>) {
        words.into_iter().for_each(|word| self.bytes(&word.to_le_bytes()));
    }

    /// Streams end only between records, as in Darshan's own logs.
    pub(crate) fn end_record(&mut self) {
        if self.pending.len() >= STREAM_LEN {
            self.end_stream();
        }
    }

    /// A region without records has no bytes at all: Drishti crashes on an empty stream.
    pub(crate) fn finish(mut self) -> Vec<u8> {
        if !self.pending.is_empty() {
            self.end_stream();
        }
        self.stored
    }

    fn end_stream(&mut self) {
        let mut stream = ZlibEncoder::new(&mut self.stored, flate2::Compression::default());
        let written = stream.write_all(&self.pending).and_then(|()| stream.try_finish());
        written.expect("writing to memory can't fail");
        self.pending.clear();
    }
}

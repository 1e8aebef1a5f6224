//! Reads a region one stream at a time. No byte is handed out before its stream's checksum has held.

use super::{Budget, ByteOrder, Compression, Span, inflate};
use crate::error::Fault;
use crate::header::Header;

pub(crate) struct Region<'a> {
    stored: &'a [u8],
    /// The file ends before the region does.
    cut_short: bool,
    compression: Compression,
    order: ByteOrder,
    budget: &'a Budget,
    inflated: Vec<u8>,
    at: usize,
    streams_read: usize,
}

impl<'a> Region<'a> {
    pub(crate) fn new(file: &'a [u8], header: &Header, span: Span, budget: &'a Budget) -> Self {
        let within = |position: u64| position.min(file.len() as u64) as usize;
        let stored = &file[within(span.offset)..within(span.offset.saturating_add(span.len))];
        let cut_short = (stored.len() as u64) < span.len;
        let (compression, order) = (header.compression, header.order);
        Self { stored, cut_short, compression, order, budget, inflated: Vec::new(), at: 0, streams_read: 0 }
    }

    /// Inflates until `len` bytes are ready. False if the region ends first.
    fn fill(&mut self, len: usize) -> Result<bool, Fault> {
        while self.inflated.len() - self.at < len {
            if self.stored.is_empty() {
                return if self.cut_short { Err(Fault::Truncated) } else { Ok(false) };
            }
            self.streams_read += 1;
            self.inflated.drain(..std::mem::take(&mut self.at));
            match inflate::stream(self.compression, &mut self.stored, &mut self.inflated, self.budget) {
                Err(Fault::Corrupt) if self.cut_short => return Err(Fault::Truncated),
                outcome => outcome?,
            }
        }
        Ok(true)
    }

    pub(crate) fn streams_read(&self) -> usize {
        self.streams_read
    }

    pub(crate) fn has_more(&mut self) -> Result<bool, Fault> {
        self.fill(1)
    }

    pub(crate) fn bytes(&mut self, len: usize) -> Result<&[u8], Fault> {
        if !self.fill(len)? {
            return Err(Fault::Malformed("the data ends within a record"));
        }
        self.at += len;
        Ok(&self.inflated[self.at - len..self.at])
    }

    /// The next `len` bytes, or as many as there are.
    pub(crate) fn up_to(&mut self, len: usize) -> Result<&[u8], Fault> {
        self.fill(len)?;
        self.bytes(len.min(self.inflated.len() - self.at))
    }

    /// The bytes before the next NUL, which is consumed too.
    pub(crate) fn text(&mut self, max_len: usize) -> Result<&[u8], Fault> {
        let mut len = 0;
        while self.fill(len + 1)? && len <= max_len {
            let unseen = &self.inflated[self.at + len..];
            let nul = unseen.iter().position(|&byte| byte == 0);
            len += nul.unwrap_or(unseen.len());
            if nul.is_some() && len <= max_len {
                return Ok(&self.bytes(len + 1)?[..len]);
            }
        }
        Err(Fault::Malformed("a name has no end"))
    }

    pub(crate) fn unsigned(&mut self, len: usize) -> Result<u64, Fault> {
        Ok(self.order.number(self.bytes(len)?))
    }

    /// `count` comes from the log: nothing is allocated for it until the bytes are there.
    pub(crate) fn words(&mut self, count: i64) -> Result<impl ExactSizeIterator<Item = i64>, Fault> {
        let len = usize::try_from(count).ok().and_then(|count| count.checked_mul(8));
        let order = self.order;
        let bytes = self.bytes(len.ok_or(Fault::Malformed("a length is impossible"))?)?;
        Ok(bytes.as_chunks().0.iter().map(move |&word| order.word(word)))
    }

    pub(crate) fn array<const N: usize>(&mut self) -> Result<[i64; N], Fault> {
        let mut array = [0; N];
        array.iter_mut().zip(self.words(N as i64)?).for_each(|(place, word)| *place = word);
        Ok(array)
    }
}

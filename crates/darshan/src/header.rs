//! The start of a log: its version, byte order and compression, and where each region lies.

use std::io::Read;

use crate::ReadError;
use crate::module::Module;
use crate::region::{ByteOrder, Compression, Span};

const MAGIC: u64 = 6_567_223;
/// Log versions, times 100.
const VERSIONS: [u16; 5] = [300, 310, 320, 321, CURRENT];
pub(crate) const CURRENT: u16 = 341;
pub(crate) const SLOTS: usize = 64;
/// The length of a header of the current version.
pub(crate) const LEN: usize = 48 + SLOTS * 20;
const OLD_LEN: usize = 40 + 16 * 20;

#[derive(Debug)]
pub(crate) struct Header {
    pub(crate) version: u16,
    pub(crate) order: ByteOrder,
    pub(crate) compression: Compression,
    pub(crate) job: Span,
    pub(crate) names: Span,
    pub(crate) slots: Vec<Slot>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub(crate) module: Module,
    pub(crate) span: Span,
    pub(crate) version: u32,
    /// The module dropped data for lack of room.
    pub(crate) partial: bool,
}

/// The version and byte order of a log that we can read.
pub(crate) fn identify(start: &[u8]) -> Result<(u16, ByteOrder), ReadError> {
    let Some(version) = version_of(start) else { return Err(why_packed(start)) };
    let magic = start.get(8..16).ok_or_else(cut_short)?;
    let order = [ByteOrder::Little, ByteOrder::Big].into_iter().find(|order| order.number(magic) == MAGIC);
    match order {
        Some(order) if VERSIONS.contains(&version) => Ok((version, order)),
        None if VERSIONS.contains(&version) => Err(ReadError::Ruined("its magic number is wrong".into())),
        None if version >= VERSIONS[0] => Err(ReadError::Foreign),
        _ => Err(ReadError::Version(version_text(version))),
    }
}

fn version_of(start: &[u8]) -> Option<u16> {
    let &[major, b'.', tens, units, 0] = start.first_chunk()? else { return None };
    [major, tens, units]
        .into_iter()
        .try_fold(0, |number, digit| digit.is_ascii_digit().then(|| number * 10 + u16::from(digit - b'0')))
}

pub(crate) fn version_text(version: u16) -> String {
    format!("{}.{:02}", version / 100, version % 100)
}

/// Before version 3, Darshan compressed the whole file.
fn why_packed(start: &[u8]) -> ReadError {
    // Darshan writes the header last. The job's description follows it, in a stream of zlib.
    let is_zeroed =
        |len: usize| start.first_chunk() == Some(&[0; 16]) && matches!(start.get(len..), Some([0x78, ..]));
    if is_zeroed(LEN) || is_zeroed(OLD_LEN) {
        return zeroed();
    }
    let mut inner = [0; 8];
    let (tool, unpacked) = match start {
        [0x1f, 0x8b, ..] => ("gzip", flate2::bufread::GzDecoder::new(start).read_exact(&mut inner)),
        [b'B', b'Z', b'h', ..] => ("bzip2", bzip2::bufread::BzDecoder::new(start).read_exact(&mut inner)),
        _ => return ReadError::Foreign,
    };
    match unpacked.ok().and_then(|()| version_of(&inner)) {
        Some(version) if version < VERSIONS[0] => ReadError::Version(version_text(version)),
        Some(_) => ReadError::Packed(tool),
        None => ReadError::Foreign,
    }
}

pub(crate) fn zeroed() -> ReadError {
    ReadError::Ruined("its header is zeroed, as when a job ends while the log is being written".into())
}

fn cut_short() -> ReadError {
    ReadError::Ruined("the file ends within its header".into())
}

impl Header {
    pub(crate) fn decode(file: &[u8]) -> Result<Self, ReadError> {
        let (version, order) = identify(file)?;
        let (count, flags) = if version == CURRENT { (SLOTS, 24..32) } else { (16, 20..24) };
        let (spans_at, versions_at) = (flags.end, flags.end + 16 * (1 + count));
        let header = file.get(..versions_at + 4 * count).ok_or_else(cut_short)?;
        let field = |at: usize, len: usize| order.number(&header[at..at + len]);
        let span = |index: usize| {
            let at = spans_at + 16 * index;
            Span { offset: field(at, 8), len: field(at + 8, 8) }
        };
        let partial = order.number(&header[flags]);
        let slots = (0..count).map(|slot| Slot {
            module: Module::in_slot(slot, version),
            span: span(1 + slot),
            version: field(versions_at + 4 * slot, 4) as u32,
            partial: partial >> slot & 1 != 0,
        });
        let compression = Compression::from_number(header[16])
            .ok_or_else(|| ReadError::Ruined("its compression method is unknown".into()))?;
        let job_end = (0..=count).map(|index| span(index).offset).find(|&offset| offset != 0);
        let offset = header.len() as u64;
        let job = Span { offset, len: job_end.unwrap_or(file.len() as u64).saturating_sub(offset) };
        Ok(Self { version, order, compression, job, names: span(0), slots: slots.collect() })
    }
}

/// A header of the current version, little-endian, for regions in zlib.
pub(crate) fn encode(names: Span, slots: &[Slot; SLOTS]) -> Vec<u8> {
    let mut header = version_text(CURRENT).into_bytes();
    header.resize(8, 0);
    let partial = slots.iter().rev().fold(0, |flags, slot| flags << 1 | u64::from(slot.partial));
    let spans = [names].into_iter().chain(slots.iter().map(|slot| slot.span));
    let words = [MAGIC, Compression::Zlib as u64, partial].into_iter();
    header.extend(words.chain(spans.flat_map(|span| [span.offset, span.len])).flat_map(u64::to_le_bytes));
    header.extend(slots.iter().flat_map(|slot| slot.version.to_le_bytes()));
    header
}

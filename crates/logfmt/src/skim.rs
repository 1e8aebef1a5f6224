//! Reads only the descriptions of a log's runs, to tell cheaply whose log it is.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use crate::log::MAGIC;
use crate::read::{START_LEN, check_start};
use crate::section::{HEADER_LEN, Header, kind};
use crate::{RunInfo, payload};

/// Gives `each` every description, and passes over the other sections unchecked. `None` if the file is no log or is
/// damaged: only [`Log::open`](crate::Log::open) can then tell what it holds.
pub fn skim(path: &Path, mut each: impl FnMut(RunInfo)) -> Option<()> {
    let mut file = BufReader::with_capacity(16 << 10, File::open(path).ok()?);
    let (mut bytes, mut is_ended) = (Vec::new(), true);
    while !file.fill_buf().ok()?.is_empty() {
        bytes.clear();
        read_up_to(START_LEN, &mut file, &mut bytes)?;
        if is_ended || bytes.starts_with(MAGIC) {
            check_start(&bytes).ok()?;
            is_ended = false;
            continue;
        }
        read_up_to(HEADER_LEN, &mut file, &mut bytes)?;
        let (kind, span) = Header::at_start_of(&bytes).map(|header| (header.kind(), header.span()))?;
        is_ended = kind == kind::END;
        if kind == kind::RUN {
            read_up_to(span, &mut file, &mut bytes)?;
            each(payload::decode(&Header::at_start_of(&bytes)?.section().ok()?.raw()?)?);
        } else {
            file.seek_relative((span - HEADER_LEN) as i64).ok()?;
        }
    }
    (is_ended && !bytes.is_empty()).then_some(())
}

fn read_up_to(len: usize, file: &mut impl Read, bytes: &mut Vec<u8>) -> Option<()> {
    file.take((len - bytes.len()) as u64).read_to_end(bytes).ok()?;
    (bytes.len() == len).then_some(())
}

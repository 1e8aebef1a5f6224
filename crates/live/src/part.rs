//! A part: the log of a process that has ended, on its way into its job's log.
//!
//! Stored, it is the length of its label in 4 bytes, the label, and one or more whole logs.

use std::io::{self, Write};

use iotrace_counters::Text;
use iotrace_logfmt::{Log, payload};
use rustix::fs::OFlags;
use rustix::io::Errno;
use serde::{Deserialize, Serialize};

use crate::Identity;
use crate::file_writer::PIECE_LEN;
use crate::system::Fd;

/// What it takes to publish a part without reading its log.
#[derive(Clone, Serialize, Deserialize)]
pub struct Label {
    pub identity: Identity,
    /// Unix time in nanoseconds.
    pub start: i64,
    pub end: i64,
}

impl Label {
    pub(crate) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let label = payload::encode(self);
        out.write_all(&(label.len() as u32).to_le_bytes()).and_then(|()| out.write_all(&label))
    }
}

pub struct Part {
    pub label: Label,
    pub log: Log,
}

impl Part {
    pub(crate) fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.label.write(&mut bytes).and_then(|()| self.log.write(&mut bytes)).map(|()| bytes)
    }
}

/// A part in a file of the user `owner`.
pub(crate) struct StoredPart {
    pub(crate) label: Label,
    path: Text,
    owner: u32,
    log: std::ops::Range<u64>,
}

impl StoredPart {
    /// The part that takes up `range` of the open file `path`.
    pub(crate) fn read(fd: &Fd, path: &Text, owner: u32, range: std::ops::Range<u64>) -> Result<Self, Errno> {
        let len =
            fd.read_at(range.start, 4)?.try_into().map(u32::from_le_bytes).map_err(|_| Errno::BADMSG)?;
        let log = range.start + 4 + u64::from(len)..range.end;
        if log.is_empty() || len as usize > PIECE_LEN {
            return Err(Errno::BADMSG);
        }
        let label = payload::decode(&fd.read_at(range.start + 4, len as usize)?).ok_or(Errno::BADMSG)?;
        Ok(Self { label, path: path.clone(), owner, log })
    }

    pub(crate) fn copy_log(&self, out: &mut dyn Write) -> io::Result<()> {
        for offset in self.log.clone().step_by(PIECE_LEN) {
            let len = (self.log.end - offset).min(PIECE_LEN as u64) as usize;
            let piece = Fd::open_owned(&self.path, OFlags::RDONLY, self.owner)?.0.read_at(offset, len)?;
            if piece.len() < len {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            out.write_all(&piece)?;
        }
        Ok(())
    }
}

//! The job region: who ran what and when, metadata, and the mount table.

use iotrace_counters::{NANOS_PER_SECOND, Text};
use iotrace_logfmt::Mount;

use crate::error::Fault;
use crate::header::CURRENT;
use crate::names::printable;
use crate::region::{Region, RegionWriter, until_nul};

const METADATA_LEN: usize = 1024;
/// All that Darshan's reader takes of the region.
const REGION_LEN: usize = 4096;
/// What Darshan's reader has room for after the numbers and the metadata, less a final NUL.
const TEXT_LEN: usize = REGION_LEN - 7 * 8 - METADATA_LEN - 1;
/// What the mounts leave to a long command line.
const COMMAND_LEN: usize = 1024;
const TRUNCATED: &str = "<TRUNCATED>";

/// Keys of the metadata.
pub(crate) mod key {
    /// PyDarshan's summary can't do without it.
    pub(crate) const LIBRARY_VERSION: &str = "lib_ver";
    /// Our job id, where it is not a number.
    pub(crate) const JOB_ID: &str = "iotrace_job_id";
    /// Why some I/O is missing from the log.
    pub(crate) const INCOMPLETE: &str = "iotrace_incomplete";
}

#[derive(Debug)]
pub(crate) struct Job {
    pub(crate) uid: u32,
    /// Unix time in nanoseconds.
    pub(crate) start: i64,
    /// `None` in the file that a killed process leaves behind.
    pub(crate) end: Option<i64>,
    pub(crate) ranks: u32,
    pub(crate) id: i64,
    pub(crate) metadata: Vec<(Text, Text)>,
    pub(crate) command: Text,
    pub(crate) mounts: Vec<Mount>,
}

impl Job {
    pub(crate) fn decode(region: &mut Region, log_version: u16) -> Result<Self, Fault> {
        let [uid, start, start_nanos, end, end_nanos, ranks, id] = if log_version == CURRENT {
            region.array()?
        } else {
            // Whole seconds only, and Darshan counts the last one in full.
            let [uid, start, end, ranks, id] = region.array()?;
            [uid, start, 0, end, NANOS_PER_SECOND - 1, ranks, id]
        };
        let time = |seconds: i64, nanos: i64| {
            let time = seconds.checked_mul(NANOS_PER_SECOND).and_then(|time| time.checked_add(nanos));
            time.filter(|&time| time >= 0).ok_or(Fault::Malformed("a time is impossible"))
        };
        let ranks = i32::try_from(ranks).ok().filter(|&ranks| ranks > 0);
        let metadata = lines(region.bytes(METADATA_LEN)?).filter_map(|line| split(line, b'=')).collect();
        let mut text = lines(region.up_to(REGION_LEN)?);
        Ok(Self {
            uid: uid as u32,
            start: time(start, start_nanos)?,
            end: (end != 0).then(|| time(end, end_nanos)).transpose()?,
            ranks: ranks.ok_or(Fault::Malformed("the number of ranks is impossible"))? as u32,
            id,
            metadata,
            command: text.next().unwrap_or_default().into(),
            mounts: text
                .filter_map(|line| split(line, b'\t'))
                .map(|(fs_type, point)| Mount { point, fs_type })
                .collect(),
        })
    }

    pub(crate) fn value_of(&self, key: &str) -> Option<&Text> {
        self.metadata.iter().find(|pair| *pair.0 == *key.as_bytes()).map(|pair| &pair.1)
    }

    /// Metadata and mounts that find no room are left out, so the important ones should come first.
    pub(crate) fn encode(&self, region: &mut RegionWriter) {
        let parts = |time: i64| [time / NANOS_PER_SECOND, time % NANOS_PER_SECOND];
        region.words([self.uid.into()]);
        region.words([self.start, self.end.unwrap_or(0)].into_iter().flat_map(parts));
        region.words([self.ranks.into(), self.id]);
        let pairs = self.metadata.iter();
        let pairs = pairs.map(|(key, value)| format!("{}={}\n", printable(key), printable(value)));
        region.padded(&fitting(pairs, METADATA_LEN - 1), METADATA_LEN);
        region.bytes(self.text().as_bytes());
    }

    fn text(&self) -> String {
        let mut command = printable(&self.command).into_owned();
        // Darshan's reader splits an entry at blanks, and gives the log up if a part is empty.
        let word = |text: &[u8]| printable(text).replace(' ', "\\040");
        let usable = self.mounts.iter().filter(|mount| !mount.point.is_empty() && !mount.fs_type.is_empty());
        let entries = usable.map(|mount| format!("\n{}\t{}", word(&mount.fs_type), word(&mount.point)));
        let mut mounts = fitting(entries, TEXT_LEN - command.len().min(COMMAND_LEN));
        if mounts.is_empty() {
            // Without an entry Darshan's reader loses the command line, and Drishti crashes.
            mounts.push_str("\nUNKNOWN\t/");
        }
        let room = TEXT_LEN - mounts.len();
        if command.len() > room {
            command.truncate(command.floor_char_boundary(room - TRUNCATED.len()));
            command.push_str(TRUNCATED);
        }
        command + &mounts
    }
}

/// Joins those of the entries that fit into `room` bytes.
fn fitting(entries: impl Iterator<Item = String>, room: usize) -> String {
    entries.fold(
        String::new(),
        |text, entry| if text.len() + entry.len() <= room { text + &entry } else { text },
    )
}

fn lines(field: &[u8]) -> impl Iterator<Item = &[u8]> {
    until_nul(field).split(|&byte| byte == b'\n')
}

fn split(line: &[u8], separator: u8) -> Option<(Text, Text)> {
    let at = line.iter().position(|&byte| byte == separator)?;
    Some((line[..at].into(), line[at + 1..].into()))
}

//! The reader. It distrusts every length, keeps each section that is intact, and lists the rest.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use iotrace_counters::Layer;
use serde::de::DeserializeOwned;

use crate::budget::{Budget, Footprint};
use crate::events::EventDecoder;
use crate::log::MAGIC;
use crate::section::{Header, MARKER, Section, kind};
use crate::{Damage, FORMAT_VERSION, Log, ReadError, RecordDecoder, Run, RunInfo, Schema, payload};

pub(crate) const MAX_FILE_LEN: u64 = 16 << 30;
pub(crate) const START_LEN: usize = MAGIC.len() + size_of::<u32>();
/// Past this many damaged places a reader gives the rest up, since each may cost it a long checksum.
const MAX_DAMAGE: usize = 100;

impl Log {
    pub fn open(path: &Path) -> Result<Log, ReadError> {
        let mut file = File::open(path)?;
        let mut bytes = Vec::new();
        file.by_ref().take(START_LEN as u64).read_to_end(&mut bytes)?;
        check_start(&bytes)?;
        if file.metadata()?.len() > MAX_FILE_LEN {
            return Err(ReadError::TooLarge);
        }
        file.take(MAX_FILE_LEN).read_to_end(&mut bytes)?;
        Self::from_bytes(&bytes)
    }

    /// Several logs, one after the other, read as one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Log, ReadError> {
        check_start(bytes)?;
        let mut reader = Reader { bytes, at: START_LEN, ..Reader::default() };
        while reader.at < bytes.len() && reader.damage.len() < MAX_DAMAGE {
            reader.step()?;
        }
        reader.finish()
    }
}

pub(crate) fn check_start(bytes: &[u8]) -> Result<(), ReadError> {
    if bytes.is_empty() {
        return Err(ReadError::Empty);
    }
    let rest = bytes.strip_prefix(MAGIC).ok_or(ReadError::Foreign)?;
    match u32::from_le_bytes(*rest.first_chunk().ok_or(ReadError::Ruined(Damage::Truncated))?) {
        0 => Err(ReadError::Foreign),
        1..=FORMAT_VERSION => Ok(()),
        newer => Err(ReadError::Newer(newer)),
    }
}

#[derive(Default)]
struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
    /// The runs since the last end mark.
    open: BTreeMap<u64, Run>,
    parts: Vec<Log>,
    ended: bool,
    damage: Vec<Damage>,
    budget: Budget,
}

impl Reader<'_> {
    fn step(&mut self) -> Result<(), ReadError> {
        let (from, rest) = (self.at, &self.bytes[self.at..]);
        if rest.starts_with(MAGIC) && rest.len() >= START_LEN {
            check_start(rest)?;
            self.close_part();
            (self.at, self.ended) = (from + START_LEN, false);
            return Ok(());
        }
        let header = Header::at_start_of(rest);
        let holding = kind::describe(header.as_ref().map_or(u16::MAX, Header::kind));
        let cause = match header.ok_or("no section starts there").and_then(|h| Ok((h.section()?, h))) {
            Ok((section, header)) => {
                self.at += header.span();
                self.budget.bytes_read += header.span();
                self.ended = section.kind == kind::END;
                if self.ended || self.keep(header.run(), section)?.is_some() {
                    return Ok(());
                }
                "the content is malformed"
            }
            Err(cause) => {
                let starts = |window: &[u8]| window == MARKER || MAGIC.starts_with(window);
                self.at +=
                    rest.windows(MARKER.len()).skip(1).position(starts).map_or(rest.len(), |at| at + 1);
                cause
            }
        };
        self.damage.push(Damage::Section { from, to: self.at, holding, cause });
        Ok(())
    }

    /// `None` if the section does not decode to its end.
    fn keep(&mut self, id: u64, section: Section) -> Result<Option<()>, ReadError> {
        let Some(raw) = section.raw() else { return Ok(None) };
        let budget = &mut self.budget;
        let run = self.open.entry(id).or_insert_with(|| {
            let undescribed = Run::new(RunInfo { id, ..RunInfo::default() }, Schema::default());
            budget.hold(&undescribed);
            undescribed
        });
        let descriptive = matches!(section.kind, kind::RUN | kind::FACTS | kind::PROCESSES | kind::STRIPING);
        budget.afford_to_decode(if descriptive { raw.len() } else { 0 })?;
        Ok(match section.kind {
            kind::RUN => payload::decode(&raw)
                .inspect(|info| budget.hold(info))
                .map(|info| run.info = RunInfo { id, ..info }),
            kind::SCHEMA => Schema::decode(&raw).map(|schema| run.schema.extend(&schema)),
            kind::FACTS => payload::decode_list(&raw).map(|facts| {
                for fact in facts {
                    if !run.facts.contains(&fact) {
                        budget.hold(&fact);
                        run.facts.insert(fact);
                    }
                }
            }),
            kind::PROCESSES => extend(&mut run.processes, &raw, budget),
            kind::STRIPING => extend(&mut run.striping, &raw, budget),
            _ => {
                let Some(records) = count_records(section.kind, &raw) else { return Ok(None) };
                budget.count_records(records)?;
                run.sections.push(section);
                Some(())
            }
        })
    }

    fn close_part(&mut self) {
        if !self.ended {
            self.damage.push(Damage::Truncated);
        }
        let mut runs: Vec<_> = std::mem::take(&mut self.open).into_values().collect();
        if runs.iter().any(|run| run.info.ranks == 0) {
            self.damage.push(Damage::Undescribed);
        }
        if !self.damage.is_empty() {
            // Counters have fixed numbers, so a lost schema need not take the records with it.
            for run in runs.iter_mut().filter(|run| run.schema == Schema::default()) {
                run.schema = Schema::current(Layer::all());
            }
        }
        self.parts.push(Log { runs, damage: Vec::new() });
    }

    fn finish(mut self) -> Result<Log, ReadError> {
        self.ended &= self.at == self.bytes.len();
        self.close_part();
        self.parts.push(Log { runs: Vec::new(), damage: self.damage });
        let mut log = Log::join(self.parts);
        let holds_data = |run: &Run| !run.processes.is_empty() || !run.sections.is_empty();
        if !log.damage.is_empty() && !log.runs.iter().any(holds_data) {
            return Err(ReadError::Ruined(log.damage.swap_remove(0)));
        }
        Ok(log)
    }
}

fn extend<T: DeserializeOwned + Footprint>(list: &mut Vec<T>, raw: &[u8], budget: &mut Budget) -> Option<()> {
    list.extend(payload::decode_list(raw)?.into_iter().inspect(|item| budget.hold(item)));
    Some(())
}

/// `None` if the payload does not decode to its end.
fn count_records(kind: u16, raw: &[u8]) -> Option<usize> {
    match kind {
        kind::RECORDS => {
            let mut records = RecordDecoder::new(raw);
            let count = std::iter::from_fn(|| records.skip_one()).map(Budget::records_for).sum();
            records.reached_end().then_some(count)
        }
        kind::EVENTS => {
            let mut events = EventDecoder::new(raw)?;
            events.by_ref().for_each(drop);
            events.reached_end().then_some(0)
        }
        _ => Some(0),
    }
}

/// The job id in the first section of a log that starts with `bytes`.
pub fn first_job_id(bytes: &[u8]) -> Option<iotrace_counters::Text> {
    check_start(bytes).ok()?;
    let section =
        Header::at_start_of(&bytes[START_LEN..])?.section().ok().filter(|first| first.kind == kind::RUN)?;
    payload::decode::<RunInfo>(&section.raw()?).map(|info| info.job_id)
}

//! The name region, which gives each record id its name.

use std::borrow::Cow;
use std::collections::HashMap;

use iotrace_counters::Text;

use crate::error::Fault;
use crate::region::{Region, RegionWriter};

/// As in our own logs.
const MAX_NAME_LEN: usize = 64 << 10;

#[derive(Debug, Default)]
pub(crate) struct Names(HashMap<u64, Text>);

impl Names {
    /// Keeps the names before a fault.
    pub(crate) fn decode(&mut self, region: &mut Region, log_version: u16) -> Result<(), Fault> {
        while region.has_more()? {
            let id = region.unsigned(8)?;
            let name = if log_version > 300 {
                region.text(MAX_NAME_LEN)?
            } else {
                match region.unsigned(4)? as usize {
                    len @ ..=MAX_NAME_LEN => region.bytes(len)?,
                    _ => return Err(Fault::Malformed("a name is over the limit of 64 KiB")),
                }
            };
            if !name.is_empty() {
                self.0.entry(id).or_insert_with(|| name.into());
            }
        }
        Ok(())
    }

    pub(crate) fn get(&self, id: u64) -> Option<&Text> {
        self.0.get(&id)
    }

    /// A record that has lost its name is still told from the others.
    pub(crate) fn of(&self, id: u64) -> Text {
        self.get(id).cloned().unwrap_or_else(|| format!("<record {id}>").into())
    }

    pub(crate) fn insert(&mut self, id: u64, name: &[u8]) {
        self.0.entry(id).or_insert_with(|| name.into());
    }

    pub(crate) fn encode(&self, region: &mut RegionWriter) {
        let mut entries: Vec<_> = self.0.iter().map(|(&id, name)| (name, id)).collect();
        entries.sort_unstable();
        for (name, id) in entries {
            let name = printable(name);
            region.words([id as i64]);
            region.padded(&name, name.len().min(MAX_NAME_LEN) + 1);
            region.end_record();
        }
    }
}

/// Darshan's tools crash on text that is not UTF-8, and print control characters raw. Such text is escaped.
pub(crate) fn printable(text: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(text) {
        Ok(plain) if !plain.contains(char::is_control) => plain.into(),
        _ => Text::from(text).to_string().into(),
    }
}

//! Where the node's counters wait for the next sample: in a private folder within the state folder.

use std::fs::{DirBuilder, File};
use std::io::{BufReader, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::Path;

use anyhow::ensure;
use iotrace_analysis::node_counters::NodeCounters;
use iotrace_live::system;
use iotrace_logfmt::for_file_name;
use rustix::fs::{Mode, OFlags, open, openat, renameat};

use crate::paths::shown;

const NAME: &str = "counters.json";
const DRAFT: &str = "counters.draft";

/// Holds the folder open, so that nobody can put another in its place, and locked, so that samples take turns.
pub(super) struct CounterFile(File);

impl CounterFile {
    /// Users and hosts may share a state folder.
    pub(super) fn lock(state_folder: &Path, host: &[u8]) -> anyhow::Result<Self> {
        let path = state_folder.join(format!("prometheus-{}-{}", system::user(), for_file_name(host)));
        DirBuilder::new().recursive(true).mode(0o700).create(&path)?;
        let folder = File::from(open(&path, OFlags::DIRECTORY | OFlags::NOFOLLOW, Mode::empty())?);
        let status = folder.metadata()?;
        ensure!(
            status.uid() == system::user() && status.mode() & 0o077 == 0,
            "{} is not private to you",
            shown(&path)
        );
        folder.lock()?;
        Ok(Self(folder))
    }

    /// Counters that are lost start anew, which Prometheus takes for a restart.
    pub(super) fn read(&self) -> NodeCounters {
        let file = openat(&self.0, NAME, OFlags::RDONLY, Mode::empty()).ok().map(File::from);
        file.and_then(|file| serde_json::from_reader(BufReader::new(file)).ok()).unwrap_or_default()
    }

    pub(super) fn replace(self, counters: &NodeCounters) -> anyhow::Result<()> {
        let draft =
            openat(&self.0, DRAFT, OFlags::WRONLY | OFlags::CREATE | OFlags::TRUNC, Mode::RUSR | Mode::WUSR)?;
        File::from(draft).write_all(&serde_json::to_vec(counters)?)?;
        Ok(renameat(&self.0, DRAFT, &self.0, NAME)?)
    }
}

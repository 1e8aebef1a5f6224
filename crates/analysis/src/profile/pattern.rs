//! Where I/O happened, in terms that hold from one run to the next.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use iotrace_counters::{Layer, Rank, Record};
use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::fold::ANYWHERE;
use crate::layers::layer_key;

/// Folders, and files that were only looked for or at. How many there are depends on the machine.
const LOOKUPS: &str = "<lookups>";
const TOTAL: &str = "<total>";

/// A group of files or datasets in one layer. Patterns sort by name, and then from the highest layer down.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FilePattern {
    /// A pattern that holds on any machine, or a word in angle brackets.
    pub name: String,
    pub layer: Layer,
}

impl FilePattern {
    pub(crate) fn lookups(layer: Layer) -> Self {
        Self { name: LOOKUPS.to_owned(), layer }
    }

    pub(crate) fn total(layer: Layer) -> Self {
        Self { name: TOTAL.to_owned(), layer }
    }

    pub(crate) fn is_lookups(&self) -> bool {
        self.name == LOOKUPS
    }

    /// Whether it lies outside the working directory.
    pub(crate) fn is_elsewhere(&self) -> bool {
        self.name.starts_with(ANYWHERE)
    }

    pub(crate) fn is_dataset(&self) -> bool {
        self.layer.has_members()
    }

    /// Whether the layer is of a library such as HDF5.
    pub(crate) fn is_in_library(&self) -> bool {
        self.layer.is_of_format_library()
    }

    /// The pattern of the file itself, also for a dataset.
    pub(crate) fn file(&self) -> &str {
        let split = self.name.split_once(":/").or_else(|| self.name.rsplit_once(':'));
        split.filter(|_| self.is_dataset()).map_or(&self.name, |(file, _)| file)
    }

    /// A record with the pattern for a name, to hold against a [`Selection`](crate::Selection).
    pub(crate) fn as_record(&self) -> Record {
        let mut record = Record::new(self.layer, Rank::All, self.name.as_str());
        record.member_len = (self.name.len() - self.file().len()) as u32;
        record
    }
}

/// The files among `patterns` that a library such as HDF5 has open.
pub(crate) fn library_files<'a>(patterns: impl Iterator<Item = &'a FilePattern>) -> BTreeSet<&'a str> {
    patterns.filter(|pattern| pattern.is_in_library()).map(FilePattern::file).collect()
}

impl Ord for FilePattern {
    fn cmp(&self, other: &Self) -> Ordering {
        let key = |pattern: &Self| (layer_key(pattern.layer), pattern.layer);
        self.name.cmp(&other.name).then_with(|| key(self).cmp(&key(other)))
    }
}

impl PartialOrd for FilePattern {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Serialize for FilePattern {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut pattern = out.serialize_struct("FilePattern", 2)?;
        pattern.serialize_field("name", &self.name)?;
        pattern.serialize_field("layer", self.layer.module())?;
        pattern.end()
    }
}

//! Which records of a job a command looks at.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use iotrace_counters::glob::{self, GlobError, Globs};
use iotrace_counters::{Heatmap, Kind, Layer, Rank, Record};

/// The default is everything but the MPI runtime's own files. An empty list selects all.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    paths: Globs,
    /// The same, as they were given.
    patterns: Vec<String>,
    /// Ids of names that are selected although no pattern matches them.
    names: BTreeSet<u64>,
    layers: Vec<Layer>,
    ranks: Vec<RangeInclusive<i64>>,
    runtime_files: bool,
}

impl Selection {
    /// Every record, the MPI runtime's files included.
    pub fn everything() -> Self {
        Self::default().with_runtime_files(true)
    }

    /// A pattern selects what it matches and all that lies within: a folder's files, a file's datasets.
    /// A relative one may match from any folder on. Each also matches itself, for names with `[` or `{`.
    pub fn with_paths(mut self, patterns: &[String]) -> Result<Self, GlobError> {
        (self.paths, self.patterns) = (Globs::default(), patterns.to_vec());
        for pattern in patterns {
            let start: &[u8] = if pattern.starts_with('/') { b"" } else { b"**/" };
            let pattern = match pattern.trim_start_matches("./").trim_end_matches('/') {
                "" if !start.is_empty() => b"*",
                pattern => pattern.as_bytes(),
            };
            let itself = Some(glob::escape(pattern)).filter(|escaped| escaped != pattern);
            for form in [pattern].into_iter().chain(itself.as_deref()) {
                let form = Globs::new(form)?;
                self.paths.add_between(start, &form, b"");
                self.paths.add_between(start, &form, b"/*");
            }
        }
        Ok(self)
    }

    pub(crate) fn without_paths(self) -> Self {
        Self { paths: Globs::default(), names: BTreeSet::new(), ..self }
    }

    pub(crate) fn add_name(&mut self, name: &[u8]) {
        self.names.insert(Record::id_of(name));
    }

    pub fn patterns(&self) -> &[String] {
        &self.patterns
    }

    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    pub fn ranks(&self) -> &[RangeInclusive<i64>] {
        &self.ranks
    }

    pub fn has_runtime_files(&self) -> bool {
        self.runtime_files
    }

    pub(crate) fn is_by_rank(&self) -> bool {
        !self.ranks.is_empty()
    }

    pub fn with_layers(self, layers: Vec<Layer>) -> Self {
        Self { layers, ..self }
    }

    /// By [`Rank::number`]: records that were reduced over all ranks are those of rank -1.
    pub fn with_ranks(self, ranks: Vec<RangeInclusive<i64>>) -> Self {
        Self { ranks, ..self }
    }

    pub fn with_runtime_files(self, runtime_files: bool) -> Self {
        Self { runtime_files, ..self }
    }

    /// Whether it leaves out any of the program's own records.
    pub(crate) fn is_narrowed(&self) -> bool {
        self.is_by_path() || !self.layers.is_empty() || self.is_by_rank()
    }

    /// Totals per process and heatmaps know no paths, so they can't follow such a selection.
    pub fn is_by_path(&self) -> bool {
        !self.paths.is_empty()
    }

    pub fn has(&self, record: &Record) -> bool {
        self.has_layer(record.layer) && self.has_rank(record.rank) && self.has_name(record)
    }

    pub fn has_layer(&self, layer: Layer) -> bool {
        self.layers.is_empty() || self.layers.contains(&layer)
    }

    pub fn has_rank(&self, rank: Rank) -> bool {
        self.ranks.is_empty() || self.ranks.iter().any(|range| range.contains(&rank.number()))
    }

    pub(crate) fn has_heatmap(&self, rank: u32, heatmap: &Heatmap) -> bool {
        !self.is_by_path() && self.has_layer(heatmap.layer) && self.has_rank(Rank::One(rank))
    }

    /// Whether the record's name is selected, whatever its layer and rank.
    pub(crate) fn has_name(&self, record: &Record) -> bool {
        if record.kind == Kind::Runtime && !self.runtime_files {
            return false;
        }
        self.has_path(&record.name) || (record.member_len > 0 && self.has_path(record.file_name()))
    }

    pub fn has_path(&self, path: &[u8]) -> bool {
        !self.is_by_path()
            || self.paths.matches(path)
            || !self.names.is_empty() && self.names.contains(&Record::id_of(path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_selects_names_folders_and_the_datasets_of_a_file() {
        let dataset = Record::of_member(Layer::H5D, Rank::All, b"/work/run[1]/out.h5", b"/fields/grid");
        let selects =
            |pattern: &str| Selection::default().with_paths(&[pattern.into()]).unwrap().has(&dataset);
        for pattern in
            ["*.h5", "out.h5", "./out.h5", "/work", "/work/", "/", "run[1]", "out.h5:/fields", "grid"]
        {
            assert!(selects(pattern), "{pattern}");
        }
        for pattern in
            ["./", "**", "/work/**/out.h5", "*.{nc,h5}", "run[[]?]", r"run\[1]", "[[:lower:]]ut.h5"]
        {
            assert!(selects(pattern), "{pattern}");
        }
        for pattern in ["*.nc", "ut.h5", "/wor", "/out.h5", "out.h5:/grid"] {
            assert!(!selects(pattern), "{pattern}");
        }
    }

    #[test]
    fn runtime_files_are_hidden_unless_asked_for() {
        let mut lock = Record::new(Layer::POSIX, Rank::One(0), "/work/out.h5.lock");
        lock.kind = Kind::Runtime;
        assert!(!Selection::default().has(&lock));
        assert!(Selection::everything().has(&lock));
    }
}

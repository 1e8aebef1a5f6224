//! Exact numbers from logs, by file and counter.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use globset::Glob;
use iotrace_counters::{Counter, Layer, Rank, Record};
use iotrace_logfmt::{Log, Run};

use crate::sandbox::Sandbox;

impl Sandbox {
    /// All logs in the log folder, joined. There must be at least one, and none may be damaged.
    #[track_caller]
    pub fn logs(&self) -> Log {
        let paths = self.log_paths();
        assert!(!paths.is_empty(), "there is no log; the state folder has {:?}", self.spooled_paths());
        let open =
            |path: &PathBuf| Log::open(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let log = Log::join(paths.iter().map(open));
        assert!(log.damage.is_empty(), "a log is damaged: {:?}", log.damage);
        log
    }

    /// The codes of what the logs in the log folder say on a topic, such as what they lack.
    #[track_caller]
    pub fn fact_codes(&self, topic: &str) -> BTreeSet<String> {
        let runs = self.logs().runs;
        runs.iter().flat_map(|run| run.facts_on(topic)).map(|fact| fact.subject.to_string()).collect()
    }

    /// [`Records::matching`] in all logs in the log folder.
    #[track_caller]
    pub fn file(&self, glob: &str) -> Records {
        Records::matching(&self.logs(), glob)
    }
}

/// Some records, of any layer and rank. Counters go by the names that `iotrace parse` prints.
#[derive(Clone, Debug)]
pub struct Records(Vec<Record>);

impl Records {
    /// The records whose name, without the file's folders, matches: `out-?.dat`, `out.h5:/group/set`.
    #[track_caller]
    pub fn matching(log: &Log, glob: &str) -> Self {
        let matcher = Glob::new(glob).expect("the glob is valid").compile_matcher();
        let matches = |record: &Record| {
            let start =
                record.file_name().iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1);
            matcher.is_match(OsStr::from_bytes(&record.name[start..]))
        };
        Self(log.runs.iter().flat_map(Run::records).filter(matches).collect())
    }

    /// Only those of one rank, or only those that were reduced over all.
    pub fn on(mut self, rank: Rank) -> Self {
        self.0.retain(|record| record.rank == rank);
        self
    }

    pub fn in_layer(&self, layer: Layer) -> impl Iterator<Item = &Record> {
        self.0.iter().filter(move |record| record.layer == layer)
    }

    /// The counter over all these records, merged by its rule: most are summed. 0 if there is no record.
    #[track_caller]
    pub fn get(&self, counter: &str) -> i64 {
        let (layer, counter) = find(counter);
        merged(self.in_layer(layer), counter)
    }

    /// The counter for each name that has a record in the counter's layer.
    #[track_caller]
    pub fn by_name(&self, counter: &str) -> BTreeMap<PathBuf, i64> {
        let (layer, counter) = find(counter);
        let mut groups = BTreeMap::<PathBuf, Vec<&Record>>::new();
        for record in self.in_layer(layer) {
            groups.entry(OsStr::from_bytes(&record.name).into()).or_default().push(record);
        }
        groups.into_iter().map(|(name, records)| (name, merged(records.into_iter(), counter))).collect()
    }
}

#[track_caller]
fn find(name: &str) -> (Layer, Counter) {
    let found = Layer::BUILT_IN.into_iter().find_map(|layer| Some((layer, layer.column(name)?.counter)));
    found.unwrap_or_else(|| panic!("there is no counter {name}"))
}

fn merged<'a>(mut records: impl Iterator<Item = &'a Record>, counter: Counter) -> i64 {
    let Some(mut total) = records.next().cloned() else { return 0 };
    records.for_each(|record| total.merge(record));
    total.measured(counter).expect("the counter was measured")
}

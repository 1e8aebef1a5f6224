//! Call sites: the sampled stacks of a job, resolved to lines, and the place in each that is the user's.

mod ownership;
mod resolve;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;

use iotrace_counters::{Activity, Layer, Rank, Text};
use iotrace_logfmt::{Charge, Frame, Run, Source};
use serde::Serialize;

pub use resolve::resolve_stacks;

use crate::{Job, units};

/// A line of source, or else a place in a program or library.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Location {
    pub file: Option<Text>,
    pub line: Option<u32>,
    pub function: Option<Text>,
    pub object: Option<Text>,
    /// The address in the object's file, where no line is known.
    pub offset: Option<u64>,
}

/// A place where I/O time was spent.
#[derive(Clone, Debug, Serialize)]
pub struct Site {
    #[serde(flatten)]
    pub location: Location,
    /// Of the sampled time in question, from 0 to 1.
    pub share: f64,
}

/// A row of `summary --by site`.
#[derive(Clone, Debug, Serialize)]
pub struct SiteTotals {
    #[serde(flatten)]
    pub site: Site,
    /// Added up over ranks and threads.
    #[serde(rename = "seconds", with = "crate::seconds")]
    pub nanos: i64,
    /// The kind of call and the file or dataset that took the most of that time.
    pub operation: String,
    pub path: Text,
}

/// The stacks of the calls on a job's selected files.
#[derive(Debug, Default)]
pub struct SampledStacks {
    locations: Vec<Location>,
    stacks: Vec<SampledStack>,
    /// By record id.
    names: HashMap<u64, Text>,
    /// By run.
    programs: Vec<Text>,
}

#[derive(Debug)]
struct SampledStack {
    /// An index into the job's runs.
    run: usize,
    /// Indexes of locations, innermost first.
    locations: Vec<usize>,
    site: Option<usize>,
    charges: Vec<Charge>,
}

impl Location {
    fn new(frame: &Frame, source: &Source) -> Self {
        let known = |text: &Text| (!text.is_empty()).then(|| text.clone());
        let (object, line) = (known(&frame.object), Some(source.line).filter(|&line| line != 0));
        let offset = (object.is_some() && line.is_none()).then_some(frame.offset);
        Self { file: known(&source.file), line, function: known(&source.function), object, offset }
    }

    /// `solver.f90:88`, or `app+0x1a2b`, without folders.
    pub fn place(&self) -> Option<String> {
        let short = |path: &Text| Text::from(units::last_part(path));
        match (self.file.as_ref().zip(self.line), self.object.as_ref().zip(self.offset)) {
            (Some((file, line)), _) => Some(format!("{}:{line}", short(file))),
            (None, Some((object, offset))) => Some(format!("{}+{offset:#x}", short(object))),
            (None, None) => self.file.as_ref().map(|file| short(file).to_string()),
        }
    }

    /// For a flame graph, in which all calls from a function without lines are one box.
    fn label(&self) -> String {
        match (&self.function, &self.object, self.line) {
            (Some(function), Some(object), None) => {
                format!("{function} ({})", Text::from(units::last_part(object)))
            }
            (Some(function), ..) => format!("{function} ({})", self.place().unwrap_or_default()),
            (None, ..) => self.to_string(),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.place().as_deref().unwrap_or("an unknown place"))?;
        self.function.iter().try_for_each(|function| write!(out, " in {function}"))
    }
}

fn operation(layer: Layer, activity: Activity) -> String {
    let what = match activity {
        Activity::Read => "read",
        Activity::Write => "write",
        Activity::Sync => "sync",
        _ => "metadata",
    };
    format!("{} {what}", if layer.is_lowest() { layer.module() } else { layer.library() })
}

impl SampledStacks {
    pub(crate) fn of(job: &Job) -> Self {
        let (mut all, mut indexes) = (Self::default(), HashMap::new());
        for (run_index, run) in job.runs().iter().enumerate() {
            all.programs.push(units::program(&run.info.command).unwrap_or_default());
            let selected = all.selected_records(job, run);
            let has_rank = |rank: i64| {
                let one = u32::try_from(rank).map_or(Rank::All, Rank::One);
                [one, Rank::All].into_iter().any(|rank| job.selection().has_rank(rank))
            };
            for process in &run.processes {
                let mut index_of = |location: Location| {
                    *indexes.entry(location).or_insert_with_key(|location| {
                        all.locations.push(location.clone());
                        all.locations.len() - 1
                    })
                };
                let locations_of = |frame: &Frame| {
                    let mut sources = resolve::sources(frame, process.start);
                    sources.resize(sources.len().max(1), Source::default());
                    Vec::from_iter(sources.iter().map(|source| index_of(Location::new(frame, source))))
                };
                let by_frame = Vec::from_iter(process.stacks.frames.iter().map(locations_of));
                for stack in &process.stacks.stacks {
                    let frames = stack.frames.iter().filter_map(|&frame| by_frame.get(frame as usize));
                    let locations = Vec::from_iter(frames.flatten().copied());
                    let site = ownership::site(locations.iter().map(|&index| &all.locations[index]));
                    let is_selected = |charge: &Charge| {
                        charge.nanos > 0
                            && selected.contains(&(charge.record, charge.layer))
                            && has_rank(charge.rank)
                    };
                    let charges = Vec::from_iter(stack.charges.iter().copied().filter(is_selected));
                    if !charges.is_empty() {
                        all.stacks.push(SampledStack {
                            run: run_index,
                            site: site.map(|at| locations[at]),
                            locations,
                            charges,
                        });
                    }
                }
            }
        }
        all
    }

    /// Those that have a charge. It notes their names.
    fn selected_records(&mut self, job: &Job, run: &Run) -> HashSet<(u64, Layer)> {
        let stacks = run.processes.iter().flat_map(|process| &process.stacks.stacks);
        let charged: HashSet<_> =
            stacks.flat_map(|stack| &stack.charges).map(|charge| (charge.record, charge.layer)).collect();
        let mut selected = HashSet::new();
        if !charged.is_empty() {
            let wanted =
                |record: &_| job.selection().has(record) && charged.contains(&(record.id, record.layer));
            for record in run.records_where(wanted) {
                selected.insert((record.id, record.layer));
                self.names.insert(record.id, record.name);
            }
        }
        selected
    }

    pub fn is_empty(&self) -> bool {
        self.stacks.is_empty()
    }

    /// Each charge, with the index of its run, and its site.
    pub(crate) fn charges(&self) -> impl Iterator<Item = (usize, &Charge, Option<usize>)> + Clone {
        self.stacks
            .iter()
            .flat_map(|stack| stack.charges.iter().map(|charge| (stack.run, charge, stack.site)))
    }

    /// The stacks of one run, without the locations inside their sites, each with its charges.
    pub(crate) fn outwards_from_sites(
        &self,
        run: usize,
    ) -> impl Iterator<Item = (impl Iterator<Item = &Location>, &[Charge])> {
        let later = self.stacks[self.stacks.partition_point(|stack| stack.run < run)..].iter();
        later.take_while(move |stack| stack.run == run).map(|stack| {
            let outwards = stack.locations.iter().skip_while(|&&index| Some(index) != stack.site);
            (outwards.map(|&index| &self.locations[index]), &stack.charges[..])
        })
    }

    /// Adds up times by site, the largest first.
    pub(crate) fn rank(
        &self,
        times: impl Iterator<Item = (Option<usize>, i64)>,
    ) -> Vec<(Option<usize>, Site, i64)> {
        let sums = heaviest_first(times);
        let total: f64 = sums.iter().map(|&(_, nanos)| nanos as f64).sum();
        let location =
            |site: Option<usize>| site.map(|index| self.locations[index].clone()).unwrap_or_default();
        let ranked =
            |(site, nanos)| (site, Site { location: location(site), share: nanos as f64 / total }, nanos);
        sums.into_iter().map(ranked).collect()
    }

    /// The largest first.
    pub fn sites(&self) -> Vec<SiteTotals> {
        let mut by_site = HashMap::<_, Vec<&Charge>>::new();
        self.charges().for_each(|(_, charge, site)| by_site.entry(site).or_default().push(charge));
        let totals = |(index, site, nanos)| {
            let charges = by_site[&index].iter();
            let (layer, activity) =
                heaviest_first(charges.clone().map(|one| ((one.layer, one.activity), one.nanos)))[0].0;
            let record = heaviest_first(charges.map(|one| (one.record, one.nanos)))[0].0;
            SiteTotals {
                site,
                nanos,
                operation: operation(layer, activity),
                path: self.names[&record].clone(),
            }
        };
        self.rank(self.charges().map(|(_, charge, site)| (site, charge.nanos)))
            .into_iter()
            .map(totals)
            .collect()
    }

    /// The nanoseconds of each stack of labels, in their order. A stack starts with the program, goes from the outermost
    /// frame inwards, and ends with the kind of call. Labels are [escaped](Text) for a terminal.
    pub fn folded(&self) -> BTreeMap<Vec<String>, i64> {
        let labels = Vec::from_iter(self.locations.iter().map(Location::label));
        let mut folded = BTreeMap::new();
        for stack in &self.stacks {
            // The frames that start every program or thread would only push the others down.
            let is_start = |&&index: &&usize| ownership::is_start_up(&self.locations[index]);
            let frames =
                stack.locations.iter().rev().skip_while(is_start).map(|&index| labels[index].clone());
            let start = Vec::from_iter([self.programs[stack.run].to_string()].into_iter().chain(frames));
            let calls = stack.charges.iter().map(|charge| ((charge.layer, charge.activity), charge.nanos));
            for ((layer, activity), nanos) in heaviest_first(calls) {
                let sum: &mut i64 =
                    folded.entry([&start[..], &[operation(layer, activity)]].concat()).or_default();
                *sum = sum.saturating_add(nanos);
            }
        }
        folded
    }
}

fn heaviest_first<K: Ord>(times: impl Iterator<Item = (K, i64)>) -> Vec<(K, i64)> {
    let mut sums = BTreeMap::<K, i64>::new();
    for (key, nanos) in times {
        let sum = sums.entry(key).or_default();
        *sum = sum.saturating_add(nanos);
    }
    let mut sums = Vec::from_iter(sums);
    sums.sort_by_key(|&(_, nanos)| Reverse(nanos));
    sums
}

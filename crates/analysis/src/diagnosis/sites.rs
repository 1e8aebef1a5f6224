//! Finds the call sites of a finding, among the samples of the calls on its files.

use std::collections::{HashMap, HashSet};

use iotrace_counters::{Activity, Direction, Layer};
use iotrace_logfmt::Charge;

use super::RuleContext;
use super::symptom::Symptom;
use crate::FileGroupStats;
use crate::sites::Site;

const MOST_SITES: usize = 5;
const LEAST_SHARE: f64 = 0.02;

pub(super) struct SiteFinder<'a> {
    context: &'a RuleContext<'a>,
    /// Each charge, with its site and the group of its record.
    charges: Vec<(&'a Charge, Option<usize>, &'a FileGroupStats)>,
}

impl<'a> SiteFinder<'a> {
    pub(super) fn new(context: &'a RuleContext<'a>) -> Self {
        let (files, charges) = (context.file_groups, context.job.stacks().charges());
        let charged: HashSet<u64> = charges.clone().map(|(_, charge, _)| charge.record).collect();
        let entries = files.entries.iter().filter(|entry| charged.contains(&entry.record_id));
        let groups: HashMap<(u64, Layer, u32), _> = entries
            .map(|entry| (entry.record_id, &files.groups[entry.group as usize]))
            .map(|(record, group)| ((record, group.layer(), group.step), group))
            .collect();
        let steps = context.job.step_numbers();
        let with_group = |(run, charge, site): (usize, &'a Charge, _)| {
            Some((charge, site, *groups.get(&(charge.record, charge.layer, steps[run]))?))
        };
        Self { context, charges: charges.filter_map(with_group).collect() }
    }

    /// `same_fix` has the costliest first.
    pub(super) fn sites(&self, same_fix: &[&Symptom]) -> Vec<Site> {
        let subjects = same_fix.iter().filter_map(|symptom| symptom.subject.as_ref());
        let series: HashSet<u64> =
            subjects.clone().flat_map(|subject| subject.series_ids.iter().copied()).collect();
        let steps: HashSet<u32> = subjects.clone().map(|subject| subject.step).collect();
        let datasets: HashSet<&str> =
            subjects.filter(|subject| subject.layer.has_members()).map(|subject| &subject.name[..]).collect();
        let on_its_files =
            |group: &FileGroupStats| series.is_empty() || series.contains(&group.series_ids[0]);
        let mut found = Vec::from_iter(self.charges.iter().filter(|(.., group)| on_its_files(group)));
        // Each of these narrows the calls down, unless it would leave none.
        let mut prefer = |is_wanted: &dyn Fn(&Charge, &FileGroupStats) -> bool| {
            if found.iter().any(|(charge, _, group)| is_wanted(charge, group)) {
                found.retain(|(charge, _, group)| is_wanted(charge, group));
            }
        };
        prefer(&|_, group| steps.contains(&group.step));
        prefer(&|_, group| datasets.contains(group.name()));
        prefer(&|charge, _| {
            same_fix[0].direction.is_none_or(|direction| charge.activity != opposite(direction))
        });
        prefer(&|charge, _| same_fix[0].activity == Some(charge.activity));
        let ranked =
            self.context.job.stacks().rank(found.iter().map(|&&(charge, site, _)| (site, charge.nanos)));
        let known =
            ranked.into_iter().filter(|(index, site, _)| index.is_some() && site.share >= LEAST_SHARE);
        known.map(|(_, site, _)| site).take(MOST_SITES).collect()
    }
}

fn opposite(direction: Direction) -> Activity {
    direction.pick(Activity::Write, Activity::Read)
}

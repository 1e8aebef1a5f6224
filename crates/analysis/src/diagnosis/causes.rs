//! Lets a cause absorb the symptoms that it explains.

use std::collections::{BTreeSet, HashMap};

use super::finding::NEGLIGIBLE_SHARE;
use super::rules::SLOW_STORAGE;
use super::symptom::Symptom;
use super::threshold::Amount::Share;
use super::{Rule, RuleContext, Threshold};

pub(super) const CAUSE_SHARE: Threshold = Threshold::new(
    "cause-share",
    Share(0.2),
    "A cause absorbs a symptom on the same file if it has this much of the symptom's time at stake",
);

/// `found` is in the order of the rules, so a cause comes before all that it explains.
pub(super) fn absorb(context: &RuleContext, mut found: &mut [(&'static Rule, Vec<Symptom>)]) {
    while let [(rule, causes), later @ ..] = found {
        let mut by_series = HashMap::<u64, Vec<usize>>::new();
        for (index, cause) in causes.iter().enumerate() {
            cause
                .series_ids()
                .iter()
                .for_each(|&series_id| by_series.entry(series_id).or_default().push(index));
        }
        let is_affected = |effect: &Rule| rule.explains.contains(&effect.code) || effect.code == SLOW_STORAGE;
        for (effect, symptoms) in later.iter_mut().filter(|(effect, _)| is_affected(effect)) {
            symptoms.retain_mut(|symptom| {
                let nearby =
                    symptom.series_ids().iter().filter_map(|series_id| by_series.get(series_id)).flatten();
                let same_way = |&index: &usize| {
                    causes[index].direction.zip(symptom.direction).is_none_or(|(ours, theirs)| ours == theirs)
                };
                let related: BTreeSet<usize> = nearby.copied().filter(same_way).collect();
                let explained: f64 = related.iter().map(|&index| causes[index].nanos).sum();
                // The storage is to blame only for the time that no fix of the program would save.
                if effect.code == SLOW_STORAGE {
                    symptom.nanos -= explained;
                    return symptom.nanos > 0.0;
                }
                let main = related.into_iter().max_by(|&a, &b| causes[a].nanos.total_cmp(&causes[b].nanos));
                let Some(main) = main.filter(|_| explained >= context.limit(CAUSE_SHARE) * symptom.nanos)
                else {
                    return true;
                };
                let cause = &mut causes[main];
                // Both are estimates of the same time, so the greater stands, not their sum.
                cause.nanos += (symptom.nanos - explained).max(0.0);
                if symptom.nanos >= context.limit(NEGLIGIBLE_SHARE) * context.job.wall_nanos() as f64 {
                    cause.explains.push((effect.code, symptom.headline.clone()));
                }
                false
            });
        }
        found = later;
    }
}

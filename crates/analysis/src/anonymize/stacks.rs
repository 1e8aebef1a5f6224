//! Stacks and regions under stand-ins.

use iotrace_logfmt::{Charge, Frame, Region, Source, Stack, Stacks};

use super::{Anonymizer, RecordIds};
use crate::sites::{Location, SampledStacks};

impl Anonymizer {
    /// Those of one run. Without names no frame can be told for a library's, so each stack now ends at its site.
    pub(super) fn stacks(&mut self, sampled: &SampledStacks, run: usize, ids: &RecordIds) -> Stacks {
        let mut copy = Stacks::default();
        for (locations, charges) in sampled.outwards_from_sites(run) {
            let first = copy.frames.len() as u32;
            copy.frames.extend(locations.map(|location| self.frame(location)));
            let charge = |&Charge { activity, layer, record, rank, nanos }| Charge {
                activity,
                layer,
                record: self.record_id(record, ids),
                rank,
                nanos,
            };
            let frames = (first..copy.frames.len() as u32).collect();
            copy.stacks.push(Stack { frames, charges: charges.iter().map(charge).collect() });
        }
        Stacks::merged(&[copy])
    }

    /// It has a source, even an empty one, so that no reader looks for its object.
    fn frame(&mut self, Location { file, line, function, object, offset }: &Location) -> Frame {
        let [file, function, object] =
            [file, function, object].map(|name| self.names.word(name.as_deref().unwrap_or_default()));
        let sources = vec![Source { function, file, line: line.unwrap_or(0) }];
        Frame { object, build_id: Vec::new(), offset: offset.unwrap_or(0), sources }
    }

    pub(super) fn region(&mut self, region: &Region) -> Region {
        let Region { path, entries: _, nanos: _, io_nanos: _, calls: _, bytes: _, visits: _ } = region;
        Region { path: path.iter().map(|name| self.names.word(name)).collect(), ..region.clone() }
    }
}

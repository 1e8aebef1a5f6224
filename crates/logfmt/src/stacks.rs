//! The stacks that a process sampled in its I/O calls, each with the time that it stands for.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use iotrace_counters::{Activity, Layer, Text};
use serde::{Deserialize, Serialize};

use crate::payload;

/// Stacks are thinned out until they take no more than this in a log.
const MAX_LEN: usize = 2 << 20;
const MAX_STACKS: usize = 4096;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stacks {
    pub frames: Vec<Frame>,
    pub stacks: Vec<Stack>,
}

/// A place in machine code, or in a Python script.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Frame {
    /// The path of the program or library. Empty for a script.
    pub object: Text,
    pub build_id: Vec<u8>,
    /// An address within the call instruction, as the object's own tables give it.
    pub offset: u64,
    /// The function and those that it was inlined into, innermost first. Empty until the frame is resolved.
    pub sources: Vec<Source>,
}

/// What is not known is empty or 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Source {
    pub function: Text,
    pub file: Text,
    pub line: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stack {
    /// Indexes into [`Stacks::frames`], innermost first. Empty if the stack is not known.
    pub frames: Vec<u32>,
    pub charges: Vec<Charge>,
}

/// The time that one stack spent in one kind of call on one file or dataset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Charge {
    pub activity: Activity,
    pub layer: Layer,
    pub record: u64,
    /// -1 for several ranks.
    pub rank: i64,
    pub nanos: i64,
}

impl Stack {
    pub fn nanos(&self) -> i64 {
        self.charges.iter().map(|charge| charge.nanos).fold(0, i64::saturating_add)
    }

    /// Lets one charge stand for each `least` of time among the lighter ones. The time of each kind of call stays.
    fn thin_out(&mut self, least: i64) {
        let mut kept = Vec::new();
        for alike in
            self.charges.chunk_by(|one, other| (one.activity, one.layer) == (other.activity, other.layer))
        {
            let (heavy, light): (Vec<Charge>, Vec<_>) =
                alike.iter().partition(|charge| charge.nanos >= least);
            kept.extend(heavy);
            let mut pooled = 0;
            for (index, &charge) in light.iter().enumerate() {
                pooled = charge.nanos.saturating_add(pooled);
                if pooled >= least || index + 1 == light.len() {
                    kept.push(Charge { nanos: std::mem::take(&mut pooled), ..charge });
                }
            }
        }
        self.charges = kept;
    }
}

impl Stacks {
    /// Innermost first.
    pub fn frames_of<'a>(&'a self, stack: &'a Stack) -> impl Iterator<Item = &'a Frame> {
        stack.frames.iter().filter_map(|&index| self.frames.get(index as usize))
    }

    /// The sum of `parts`, in bounded size. No time is lost: that of the lightest stacks goes to the unknown one.
    pub fn merged(parts: &[Stacks]) -> Stacks {
        let all = parts.iter().flat_map(|part| part.stacks.iter().map(move |stack| (part, stack)));
        let mut sum = Self::sum(all.map(|(part, stack)| (part.frames_of(stack), &stack.charges[..])));
        sum.stacks.sort_by_cached_key(|stack| Reverse(stack.nanos()));
        let mut limit = MAX_STACKS;
        loop {
            sum.keep_heaviest(limit);
            if limit == 0 || payload::encode(&sum).len() <= MAX_LEN {
                return sum;
            }
            limit /= 2;
        }
    }

    fn keep_heaviest(&mut self, limit: usize) {
        if self.stacks.len() > limit {
            let depth = |index| if index < limit { usize::MAX } else { 0 };
            let stacks = self.stacks.iter().enumerate();
            *self = Self::sum(
                stacks.map(|(index, stack)| (self.frames_of(stack).take(depth(index)), &stack.charges[..])),
            );
            self.stacks.sort_by_cached_key(|stack| Reverse(stack.nanos()));
        }
        if self.stacks.iter().map(|stack| stack.charges.len()).sum::<usize>() > 4 * limit {
            let nanos = self.stacks.iter().map(Stack::nanos).fold(0, i64::saturating_add);
            self.stacks.iter_mut().for_each(|stack| stack.thin_out(nanos / (2 * limit as i64 + 1)));
        }
    }

    fn sum<'a>(stacks: impl Iterator<Item = (impl Iterator<Item = &'a Frame>, &'a [Charge])>) -> Stacks {
        let (mut frames, mut indexes) = (Vec::new(), BTreeMap::new());
        let mut by_frames = BTreeMap::<Vec<u32>, BTreeMap<_, Charge>>::new();
        for (stack, charges) in stacks {
            let index_of = |frame: &'a Frame| {
                // The offset comes first since it tells most frames apart at once.
                *indexes.entry((frame.offset, frame)).or_insert_with(|| {
                    frames.push(frame.clone());
                    frames.len() as u32 - 1
                })
            };
            let sums = by_frames.entry(stack.map(index_of).collect()).or_default();
            for charge in charges {
                let key = (charge.activity as u8, charge.layer, charge.record);
                let sum = sums.entry(key).or_insert(Charge { nanos: 0, ..*charge });
                sum.nanos = sum.nanos.saturating_add(charge.nanos);
                sum.rank = if sum.rank == charge.rank { sum.rank } else { -1 };
            }
        }
        let stack =
            |(frames, sums): (_, BTreeMap<_, _>)| Stack { frames, charges: sums.into_values().collect() };
        Stacks { frames, stacks: by_frames.into_iter().map(stack).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `stacks` stacks of one frame, each of which wrote `files` files for 1 µs each.
    fn of_rank(rank: i64, stacks: std::ops::Range<u64>, files: u64) -> Stacks {
        let charge =
            |record| Charge { activity: Activity::Write, layer: Layer::POSIX, record, rank, nanos: 1000 };
        let stack = |index| Stack { frames: vec![index as u32], charges: (0..files).map(charge).collect() };
        Stacks {
            stacks: (0..stacks.end - stacks.start).map(stack).collect(),
            frames: stacks
                .map(|offset| Frame { object: "/app".into(), offset, ..Frame::default() })
                .collect(),
        }
    }

    #[test]
    fn what_ranks_have_in_common_is_added_up() {
        let sum = Stacks::merged(&[of_rank(0, 10..12, 1), of_rank(1, 11..13, 1)]);
        let row = |stack: &Stack| {
            (sum.frames_of(stack).next().unwrap().offset, stack.charges[0].rank, stack.nanos())
        };
        assert_eq!(
            Vec::from_iter(sum.stacks.iter().map(row)),
            [(11, -1, 2000), (10, 0, 1000), (12, 1, 1000)]
        );
    }

    #[test]
    fn too_many_stacks_and_files_are_thinned_out_and_their_time_stays() {
        let sum = Stacks::merged(&[of_rank(0, 0..10_000, 2), of_rank(0, 50_000..50_001, 80_000)]);
        assert_eq!(sum.stacks.len(), MAX_STACKS + 1);
        assert_eq!(sum.stacks.iter().map(Stack::nanos).sum::<i64>(), 100_000_000);
        assert_eq!(
            (sum.frames_of(&sum.stacks[0]).next().unwrap().offset, sum.stacks[0].nanos()),
            (50_000, 80_000_000)
        );
        assert!(sum.stacks.iter().map(|stack| stack.charges.len()).sum::<usize>() <= 4 * MAX_STACKS);
    }

    #[test]
    fn long_names_still_fit_a_section() {
        let mut long = of_rank(0, 0..1000, 1);
        long.frames.iter_mut().for_each(|frame| frame.object.0.resize(20_000, b'x'));
        let sum = Stacks::merged(&[long]);
        assert!((MAX_LEN / 4..=MAX_LEN).contains(&payload::encode(&sum).len()));
        assert_eq!(sum.stacks.iter().map(Stack::nanos).sum::<i64>(), 1_000_000);
    }
}

//! The sampled stacks as the boxes of a flame graph.

use std::cmp::Reverse;
use std::collections::BTreeMap;

const MOST_FRAMES: usize = 800;

/// All stacks that have the same frames down to this one.
#[derive(Debug, PartialEq)]
pub struct FlameFrame {
    pub label: String,
    /// Only the whole, which comes first, has depth 0.
    pub depth: usize,
    /// The time of the stacks to its left.
    pub start: i64,
    pub nanos: i64,
    /// Whether it is the kind of call, with which each stack ends.
    pub is_call: bool,
}

#[derive(Debug, Default)]
pub struct FlameGraph {
    /// Each before those that it calls. There are none without stacks.
    pub frames: Vec<FlameFrame>,
    /// How many were too narrow to keep.
    pub left_out: usize,
}

impl FlameGraph {
    /// See [`SampledStacks::folded`](crate::sites::SampledStacks::folded).
    pub(super) fn of(stacks: &BTreeMap<Vec<String>, i64>) -> Self {
        let (mut frames, mut path, mut start) = (Vec::<FlameFrame>::new(), Vec::<usize>::new(), 0);
        for (stack, &nanos) in stacks {
            let labels = ["all"].into_iter().chain(stack.iter().map(String::as_str));
            for (depth, label) in labels.enumerate() {
                if path.get(depth).is_none_or(|&index| frames[index].label != label) {
                    path.truncate(depth);
                    path.push(frames.len());
                    let is_call = depth == stack.len();
                    frames.push(FlameFrame { label: label.to_owned(), depth, start, nanos: 0, is_call });
                }
                let frame = &mut frames[path[depth]];
                frame.nanos = frame.nanos.saturating_add(nanos);
            }
            path.truncate(stack.len() + 1);
            start = start.saturating_add(nanos);
        }
        // In this order a caller precedes what it calls, so no frame that is kept loses its caller.
        frames.sort_by_key(|frame| (Reverse(frame.nanos), frame.depth));
        let left_out = frames.split_off(frames.len().min(MOST_FRAMES)).len();
        frames.sort_by_key(|frame| (frame.start, frame.depth));
        Self { frames, left_out }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn graph(stacks: impl IntoIterator<Item = (String, i64)>) -> FlameGraph {
        let split = |(stack, nanos): (String, i64)| (stack.split(' ').map(str::to_owned).collect(), nanos);
        FlameGraph::of(&stacks.into_iter().map(split).collect())
    }

    #[test]
    fn frames_join_only_under_the_same_callers() {
        let graph =
            graph([("a x", 7), ("a y", 2), ("b y", 1)].map(|(stack, nanos)| (stack.to_owned(), nanos)));
        let frames =
            Vec::from_iter(graph.frames.iter().map(|frame| (&frame.label[..], frame.start, frame.nanos)));
        assert_eq!(frames, [("all", 0, 10), ("a", 0, 9), ("x", 0, 7), ("y", 7, 2), ("b", 9, 1), ("y", 9, 1)]);
    }

    #[test]
    fn the_narrowest_frames_are_left_out_and_their_time_stays_with_the_callers() {
        let graph = graph((1..=1000).map(|nanos| (format!("main f{nanos}"), nanos)));
        assert_eq!((graph.left_out, graph.frames[1].nanos), (202, 500_500));
        assert_eq!(graph.frames.iter().map(|frame| frame.nanos).min(), Some(203));
    }
}

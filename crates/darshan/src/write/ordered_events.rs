//! Events in the order of their starts, which stay compressed until they are asked for.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use iotrace_counters::trace::Event;
use iotrace_logfmt::{Run, Traced};

/// Events come nearly in order, thread by thread. So they fall into a few rising sequences, which are then merged.
#[derive(Default)]
pub(super) struct OrderedEvents {
    /// Each with its latest start. Those fall from the first sequence to the last.
    sequences: Vec<(i64, Run)>,
    pub(super) count: i64,
}

impl OrderedEvents {
    pub(super) fn push(&mut self, event: Event) {
        let at = self.sequences.partition_point(|&(latest, _)| latest > event.start);
        if at == self.sequences.len() {
            // Most files have only one.
            self.sequences.reserve_exact(usize::from(at == 0));
            self.sequences.push(Default::default());
        }
        let (latest, sequence) = &mut self.sequences[at];
        *latest = event.start;
        sequence.push_event(&Traced { rank: 0, thread: 0, event });
        sequence.compact();
        self.count += 1;
    }

    /// Events with the same start stay in the order in which they came.
    pub(super) fn iter(&self) -> impl Iterator<Item = Event> {
        let sequences =
            self.sequences.iter().map(|(_, sequence)| sequence.events().map(|traced| traced.event));
        let mut sequences = Vec::from_iter(sequences);
        let mut heads = Vec::from_iter(sequences.iter_mut().map(Iterator::next));
        let key = |at: usize, head: &Option<Event>| head.as_ref().map(|event| Reverse((event.start, at)));
        let mut order =
            BinaryHeap::from_iter(heads.iter().enumerate().filter_map(|(at, head)| key(at, head)));
        std::iter::from_fn(move || {
            let Reverse((_, at)) = order.pop()?;
            let event = std::mem::replace(&mut heads[at], sequences[at].next());
            order.extend(key(at, &heads[at]));
            event
        })
    }
}

#[cfg(test)]
mod tests {
    use iotrace_counters::{Direction, Layer};

    use super::*;

    #[test]
    fn the_order_is_that_of_a_stable_sort() {
        let event = |number: i64| {
            let start = number % 70_000 / 3 + number * 7919 % 5;
            let (layer, direction) = (Layer::POSIX, Direction::Write);
            Event {
                layer,
                direction,
                record: 1,
                offset: Some(number),
                length: number * 7919 % 1000,
                start,
                end: start + 9,
            }
        };
        let (mut events, mut ordered) = (Vec::from_iter((0..200_000).map(event)), OrderedEvents::default());
        events.iter().for_each(|&event| ordered.push(event));
        events.sort_by_key(|event| event.start);
        assert!(ordered.iter().eq(events));
    }
}

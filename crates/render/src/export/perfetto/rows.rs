//! A timeline's row can show calls inside each other, but not calls that merely overlap.
//!
//! Those come from asynchronous I/O, and from Darshan's traces, which do not tell threads apart. They go to
//! further rows.

use std::cmp::Reverse;

use iotrace_analysis::layers::nesting_order;
use iotrace_counters::trace::Event;

/// Past this many, calls pile up in the last row.
const MAX_ROWS: usize = 1024;

/// The order in which [`RowAssigner`] must see a thread's calls: each before those inside it.
pub(super) fn order(event: &Event) -> impl Ord + use<> {
    (event.start, Reverse(event.end), nesting_order(event.layer))
}

/// For each row, the calls that are still open, outermost first.
#[derive(Default)]
pub(super) struct RowAssigner(Vec<Vec<Event>>);

impl RowAssigner {
    /// The row of the next call: the first that is idle, or in a call of a higher layer that outlasts it.
    pub(super) fn assign(&mut self, event: &Event) -> usize {
        let fits = |open: &mut Vec<Event>| {
            while open.pop_if(|outer| outer.end <= event.start).is_some() {}
            open.last().is_none_or(|outer| {
                event.end <= outer.end && nesting_order(outer.layer) < nesting_order(event.layer)
            })
        };
        let row = self.0.iter_mut().position(fits).unwrap_or(self.0.len().min(MAX_ROWS - 1));
        if row == self.0.len() {
            self.0.push(Vec::new());
        }
        self.0[row].push(*event);
        row
    }
}

#[cfg(test)]
mod tests {
    use iotrace_counters::{Direction, Layer};

    use super::*;

    fn rows(calls: &[(Layer, i64, i64)]) -> Vec<usize> {
        let mut rows = RowAssigner::default();
        let (direction, record, offset, length) = (Direction::Write, 0, None, 0);
        let events = calls.iter().map(|&(layer, start, end)| Event {
            layer,
            direction,
            record,
            offset,
            length,
            start,
            end,
        });
        events.map(|event| rows.assign(&event)).collect()
    }

    #[test]
    fn nested_calls_share_a_row() {
        let calls = [(Layer::H5D, 0, 9), (Layer::MPI_IO, 1, 9), (Layer::POSIX, 2, 4), (Layer::POSIX, 4, 9)];
        assert_eq!(rows(&calls), [0, 0, 0, 0]);
    }

    #[test]
    fn overlapping_calls_do_not() {
        let calls = [(Layer::MPI_IO, 0, 5), (Layer::POSIX, 1, 9), (Layer::POSIX, 2, 4), (Layer::POSIX, 3, 4)];
        assert_eq!(rows(&calls), [0, 1, 0, 2]);
    }
}

//! Lets a caller follow how far the work on a job has got, by the records and events that were gone through.

use std::cell::Cell;
use std::sync::Mutex;
use std::{fmt, iter, mem};

use iotrace_counters::Record;

use super::Job;

/// Telling of each item would slow a pass down.
const TOLD_AT_ONCE: u64 = 1024;

type Callback = Box<dyn Fn(u64) + Send>;

#[derive(Default)]
pub(super) struct Observer(Mutex<Option<Callback>>);

impl Observer {
    pub(super) fn follow<T>(&self, mut items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
        let mut untold = 0;
        iter::from_fn(move || {
            let item = items.next();
            untold += u64::from(item.is_some());
            if untold == TOLD_AT_ONCE || item.is_none() {
                self.tell(mem::take(&mut untold));
            }
            item
        })
    }

    fn tell(&self, items: u64) {
        if let Ok(Some(tell)) = self.0.lock().as_deref() {
            tell(items);
        }
    }
}

impl fmt::Debug for Observer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Observer")
    }
}

impl Job {
    /// From now on `tell` hears how many more selected records and events were gone through, in any pass.
    pub fn observe(&self, tell: impl Fn(u64) + Send + 'static) {
        if let Ok(mut observer) = self.observer.0.lock() {
            *observer = Some(Box::new(tell));
        }
    }

    /// The length of one pass over the selected records. It decodes no counters.
    pub fn record_count(&self) -> usize {
        let count = Cell::new(0);
        let count_and_skip = |record: &Record| {
            count.set(count.get() + usize::from(self.selection.has(record)));
            false
        };
        self.runs().iter().flat_map(|run| run.records_where(count_and_skip)).for_each(drop);
        count.get()
    }

    /// The length of one pass over the selected events.
    pub fn event_count(&self) -> usize {
        self.runs().iter().map(|run| self.selected_events(run).count()).sum()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use iotrace_counters::{Layer, Rank};

    use crate::fixtures::{job, record};

    #[test]
    fn a_pass_is_told_in_steps_that_add_up_to_the_count() {
        let job = job(1, (0..2500).map(|file| record(Layer::POSIX, Rank::One(0), &format!("/{file}"), &[])));
        let (sender, told) = mpsc::channel();
        job.observe(move |items| sender.send(items).unwrap());
        assert_eq!((job.record_count(), job.records().count()), (2500, 2500));
        assert_eq!(Vec::from_iter(told.try_iter()), [1024, 1024, 452]);
    }
}

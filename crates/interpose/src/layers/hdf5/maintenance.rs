//! Calls on an open dataset that move none of its elements: flushing, resizing and refreshing.

use std::sync::Arc;

use iotrace_counters::{Counter, Layer};

use super::api::{Id, Status};
use super::dataset::{Dataset, Extent};
use super::files::count_flush;
use super::{Hdf5, wrap_hdf5};
use crate::layers::library_layer::{FinishedCall, timed};

wrap_hdf5! {
    fn H5Dflush(dataset: Id) -> Status = |hdf5, real| hdf5.flush(dataset, &real);
    fn H5Oflush | H5Oflush_async(object: Id) -> Status = |hdf5, real| hdf5.flush(object, &real);
    fn H5Dset_extent | H5Dset_extent_async(dataset: Id, sizes: usize) -> Status
        = |hdf5, real| hdf5.change_extent(dataset, Some(Counter::RESIZES), &real);
    fn H5Dextend(dataset: Id, sizes: usize) -> Status
        = |hdf5, real| hdf5.change_extent(dataset, Some(Counter::RESIZES), &real);
    fn H5Drefresh(dataset: Id) -> Status = |hdf5, real| hdf5.change_extent(dataset, None, &real);
    fn H5Orefresh | H5Orefresh_async(object: Id) -> Status = |hdf5, real| hdf5.change_extent(object, None, &real);
}

impl Hdf5 {
    fn flush(&self, id: Id, real: &dyn Fn() -> Status) -> Status {
        self.on_dataset(id, real, |dataset, status, ended| {
            dataset.record(ended, move |entry| count_flush(entry, status));
        })
    }

    fn change_extent(&self, id: Id, calls: Option<Counter>, real: &dyn Fn() -> Status) -> Status {
        Extent::invalidate_all();
        self.on_dataset(id, real, |dataset, status, ended| {
            if status < 0 {
                return dataset.record(ended, |entry| entry.failed(Counter::FAILED_OTHERS));
            }
            // Again, in case another thread asked for the old extent meanwhile.
            Extent::invalidate_all();
            let description = self.measure_again(id, dataset).description();
            dataset.record(ended, move |entry| {
                entry.meta();
                calls.inspect(|&calls| entry.count(calls, 1));
                description(entry);
            });
        })
    }

    #[cold]
    pub(super) fn measure_again(&self, id: Id, dataset: &Dataset) -> Arc<Dataset> {
        let measured = Arc::new(self.api.quietly(|| dataset.measured_again(&self.api, id)));
        self.datasets.insert(id, measured.clone());
        measured
    }

    /// Makes a call on `id`, and counts it if that is a dataset of a traced file.
    #[inline]
    pub(super) fn on_dataset(
        &self,
        id: Id,
        real: impl FnOnce() -> Status,
        count: impl FnOnce(&Dataset, Status, FinishedCall),
    ) -> Status {
        let known = self.datasets.get(id);
        if known.as_ref().is_some_and(|dataset| dataset.is_excluded()) {
            return real();
        }
        timed(Layer::H5D, known.as_ref().and_then(|dataset| dataset.target()), real, |status, ended| {
            if let Some(dataset) = known.or_else(|| (status >= 0).then(|| self.adopt(id, &ended))?) {
                count(&dataset, status, ended);
            }
        })
    }
}

//! The ways to give up an id. A file or dataset is closed when its last reference goes.

use std::ffi::c_int;

use iotrace_counters::{Counter, Layer};

use super::api::{Id, Status};
use super::dataset::UNNAMED;
use super::{Hdf5, wrap_hdf5};
use crate::layers::library_layer::{CallEntry, timed};
use crate::sys::guard;

wrap_hdf5! {
    fn H5Fclose | H5Fclose_async(file: Id) -> Status = |hdf5, real| hdf5.release(file, &real);
    fn H5Dclose | H5Dclose_async(dataset: Id) -> Status = |hdf5, real| hdf5.release(dataset, &real);
    fn H5Oclose | H5Oclose_async(object: Id) -> Status = |hdf5, real| hdf5.release(object, &real);
    fn H5Idec_ref(id: Id) -> c_int = |hdf5, real| hdf5.release(id, &real);
    fn H5close() -> Status = |hdf5, real| {
        // HDF5 can start again afterwards, and then hands out the same ids anew.
        guard::isolated(|| hdf5.forget_all());
        real()
    };
}

impl Hdf5 {
    pub(super) fn release(&self, id: Id, real: &dyn Fn() -> Status) -> Status {
        if let Some(dataset) = self.datasets.get(id) {
            timed(Layer::H5D, dataset.target(), real, |status, ended| {
                if status < 0 {
                    dataset.record(ended, count_failure);
                } else if !self.api.is_valid(id) {
                    dataset.record(ended, |entry| entry.close());
                    self.forget_dataset(id);
                }
            })
        } else if let Some(file) = self.files.get(id) {
            timed(Layer::H5F, file.target, real, |status, ended| {
                if status < 0 {
                    file.target.inspect(|&file| ended.record(file, count_failure));
                } else if !self.api.is_valid(id) {
                    file.target.inspect(|&file| ended.record(file, |entry| entry.close()));
                    self.files.remove(id);
                    // With `H5F_CLOSE_STRONG`, the file took its datasets along.
                    let datasets = self.datasets.matching(|dataset| dataset.file.name == file.name);
                    let gone = datasets.into_iter().map(|(id, _)| id).filter(|&id| !self.api.is_valid(id));
                    gone.for_each(|id| self.forget_dataset(id));
                }
            })
        } else {
            self.release_object(id, real)
        }
    }

    fn forget_dataset(&self, id: Id) {
        if let Some(dataset) = self.datasets.remove(id).filter(|dataset| dataset.is_anonymous()) {
            dataset.named(UNNAMED);
        }
    }

    fn forget_all(&self) {
        for (id, _) in self.datasets.matching(|_| true) {
            self.forget_dataset(id);
        }
        for (id, _) in self.files.matching(|_| true) {
            self.files.remove(id);
        }
        for (id, _) in self.objects.matching(|_| true) {
            self.objects.remove(id);
        }
    }
}

fn count_failure(entry: CallEntry) {
    entry.failed(Counter::FAILED_OTHERS);
}

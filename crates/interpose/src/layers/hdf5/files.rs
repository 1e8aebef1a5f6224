//! Opening and flushing files, and finding the file that an object is in.

use std::ffi::{c_char, c_int, c_uint};
use std::sync::Arc;

use iotrace_counters::{Counter, Layer};

use super::api::{Id, IdType, Status};
use super::open_file::{Driver, OpenFile};
use super::{Hdf5, wrap_hdf5};
use crate::layers::library_layer::{CallEntry, FinishedCall, timed};
use crate::sys::{c_string, guard};

wrap_hdf5! {
    fn H5Fcreate | H5Fcreate_async(name: *const c_char, flags: c_uint, creation: Id, access: Id) -> Id
        = |hdf5, real| hdf5.open_file(c_string(name), access, &real);
    fn H5Fopen | H5Fopen_async(name: *const c_char, flags: c_uint, access: Id) -> Id
        = |hdf5, real| hdf5.open_file(c_string(name), access, &real);
    fn H5Freopen | H5Freopen_async(file: Id) -> Id = |hdf5, real| hdf5.reopen_file(file, &real);
    fn H5Fflush | H5Fflush_async(object: Id, scope: c_int) -> Status = |hdf5, real| hdf5.flush_file(object, &real);
}

impl Hdf5 {
    fn open_file(&self, name: Option<&[u8]>, access: Id, real: &dyn Fn() -> Id) -> Id {
        let Some(name) = name.filter(|name| !name.is_empty()) else { return real() };
        let file = guard::isolated(|| OpenFile::new(name, Driver::of(&self.api, access).unwrap_or_default()));
        let Some(file) = file else { return real() };
        timed(Layer::H5F, file.target, real, |id, ended| self.count_open(id, Arc::new(file), ended))
    }

    fn reopen_file(&self, id: Id, real: &dyn Fn() -> Id) -> Id {
        let Some(file) = self.file_before_call(id) else { return real() };
        timed(Layer::H5F, file.target, real, |id, ended| self.count_open(id, file, ended))
    }

    fn count_open(&self, id: Id, file: Arc<OpenFile>, ended: FinishedCall) {
        if let Some(target) = file.target {
            ended.record(target, |entry| {
                if id < 0 {
                    return entry.failed(Counter::FAILED_OPENS);
                }
                entry.open();
                entry.count(Counter::USE_MPIIO, file.driver.uses_mpi.into());
            });
        }
        if id >= 0 {
            self.files.insert(id, file);
        }
    }

    fn flush_file(&self, object: Id, real: &dyn Fn() -> Status) -> Status {
        let Some(target) = self.file_before_call(object).and_then(|file| file.target) else { return real() };
        timed(Layer::H5F, Some(target), real, |status, ended| {
            ended.record(target, |entry| count_flush(entry, status))
        })
    }

    /// The file of an argument that HDF5 has not checked yet.
    pub(super) fn file_before_call(&self, object: Id) -> Option<Arc<OpenFile>> {
        guard::isolated(|| {
            let near = || {
                self.objects
                    .get(object)
                    .or_else(|| self.datasets.get(object).map(|dataset| dataset.file.clone()))
            };
            let ask = || {
                self.api
                    .is_valid(object)
                    .then(|| self.api.quietly(|| self.file_of(object, near().as_ref())))?
            };
            self.files.get(object).or_else(ask)
        })?
    }

    /// The file that holds `object`. That is `near` unless a link led elsewhere. To be called [quietly](Api::quietly).
    pub(super) fn file_of(&self, object: Id, near: Option<&Arc<OpenFile>>) -> Option<Arc<OpenFile>> {
        // `H5Iget_file_id` would be exact, but may make an id, whose closing flushes the file.
        let Some(name) = self.api.file_name(object) else { return near.cloned() };
        let known = near.filter(|file| file.name == name).cloned();
        let known =
            known.or_else(|| self.files.matching(|file| file.name == name).pop().map(|(_, file)| file));
        // HDF5 opens the target of an external link with the driver of the file that holds the link.
        known.or_else(|| {
            Some(Arc::new(OpenFile::new(&name, near.map(|file| file.driver).unwrap_or_default())))
        })
    }

    pub(super) fn is_file(&self, id: Id) -> bool {
        self.api.type_of(id) == IdType::File
    }
}

pub(super) fn count_flush(entry: CallEntry, status: Status) {
    if status < 0 {
        return entry.failed(Counter::FAILED_SYNCS);
    }
    entry.sync_as(Counter::FLUSHES);
}

//! Groups and attributes, whose making and opening count as metadata calls on their file.
//!
//! Their ids also lead to that file, where HDF5 could only repeat a name that may by now mean another.

use iotrace_counters::{Counter, Layer};

use super::api::{Id, Status};
use super::{Hdf5, wrap_hdf5};
use crate::layers::library_layer::timed;

wrap_hdf5! {
    fn H5Gcreate1(location: Id, name: usize, size: usize) -> Id = |hdf5, real| hdf5.open_object(location, &real);
    fn H5Gopen1(location: Id, name: usize) -> Id = |hdf5, real| hdf5.open_object(location, &real);
    fn H5Gcreate2 | H5Gcreate_async(location: Id, name: usize, link: Id, creation: Id, access: Id) -> Id
        = |hdf5, real| hdf5.open_object(location, &real);
    fn H5Gopen2 | H5Gopen_async(location: Id, name: usize, access: Id) -> Id = |hdf5, real| hdf5.open_object(location, &real);
    fn H5Acreate2 | H5Acreate_async(location: Id, name: usize, datatype: Id, space: Id, creation: Id, access: Id) -> Id
        = |hdf5, real| hdf5.open_object(location, &real);
    fn H5Acreate_by_name(location: Id, object: usize, name: usize, datatype: Id, space: Id, creation: Id, access: Id, link: Id) -> Id
        = |hdf5, real| hdf5.open_object(location, &real);
    fn H5Aopen | H5Aopen_async(location: Id, name: usize, access: Id) -> Id = |hdf5, real| hdf5.open_object(location, &real);
    fn H5Aopen_by_name(location: Id, object: usize, name: usize, access: Id, link: Id) -> Id
        = |hdf5, real| hdf5.open_object(location, &real);
    fn H5Gclose | H5Gclose_async(group: Id) -> Status = |hdf5, real| hdf5.release(group, &real);
    fn H5Aclose | H5Aclose_async(attribute: Id) -> Status = |hdf5, real| hdf5.release(attribute, &real);
}

impl Hdf5 {
    fn open_object(&self, location: Id, real: &dyn Fn() -> Id) -> Id {
        let Some(file) = self.file_before_call(location) else { return real() };
        timed(Layer::H5F, file.target, real, |id, ended| {
            // Programs probe for groups and attributes by opening them, so a miss is no failure worth counting.
            file.target.inspect(|&file| ended.record(file, |entry| entry.meta_as(Counter::OBJECT_CALLS)));
            if id >= 0 {
                self.objects.insert(id, file.clone());
            }
        })
    }

    /// For an id that is neither a file's nor a dataset's.
    pub(super) fn release_object(&self, id: Id, real: &dyn Fn() -> Status) -> Status {
        let Some(file) = self.objects.get(id) else { return real() };
        timed(Layer::H5F, file.target, real, |status, ended| {
            if status >= 0 && !self.api.is_valid(id) {
                file.target.inspect(|&file| ended.record(file, |entry| entry.meta_as(Counter::OBJECT_CALLS)));
                self.objects.remove(id);
            }
        })
    }
}

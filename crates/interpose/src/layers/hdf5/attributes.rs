//! Reads and writes of attributes, which count as metadata calls on their file.

use iotrace_counters::{Counter, Layer};

use super::api::{Id, Status};
use super::{Hdf5, wrap_hdf5};
use crate::layers::library_layer::{signed, timed};

wrap_hdf5! {
    fn H5Aread | H5Aread_async(attribute: Id, datatype: Id, buffer: usize) -> Status
        = |hdf5, real| hdf5.access_attribute(attribute, Counter::ATTRIBUTE_READS, &real);
    fn H5Awrite | H5Awrite_async(attribute: Id, datatype: Id, buffer: usize) -> Status
        = |hdf5, real| hdf5.access_attribute(attribute, Counter::ATTRIBUTE_WRITES, &real);
}

impl Hdf5 {
    fn access_attribute(&self, attribute: Id, calls: Counter, real: &dyn Fn() -> Status) -> Status {
        let Some(file) = self.file_before_call(attribute).and_then(|file| file.target) else { return real() };
        timed(Layer::H5F, Some(file), real, |status, ended| {
            if status < 0 {
                return ended.record(file, |entry| entry.failed(Counter::FAILED_OTHERS));
            }
            // SAFETY: takes no pointer.
            let bytes = self.api.quietly(|| unsafe { (self.api.common.H5Aget_storage_size)(attribute) });
            ended.record(file, |entry| {
                entry.meta_as(calls);
                entry.count(Counter::ATTRIBUTE_BYTES, signed(bytes));
            });
        })
    }
}

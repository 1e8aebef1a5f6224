//! Reads and writes of datasets: of a selection, of several datasets at once, and of whole chunks.

use std::sync::Arc;

use iotrace_counters::Direction::{self, Read, Write};
use iotrace_counters::{Counter, Layer};

use super::api::{Common, Id, Status};
use super::collective::Mode;
use super::dataset::Dataset;
use super::selection::Selection;
use super::{Hdf5, wrap_hdf5};
use crate::layers::library_layer::{CallEntry, FinishedCall, signed, timed};

/// Beside a smaller transfer, comparing its types would be felt.
const LEAST_CONVERTED_BYTES: u64 = 64 << 10;

wrap_hdf5! {
    fn H5Dread | H5Dread_async(dataset: Id, datatype: Id, memory: Id, file: Id, list: Id, buffer: usize) -> Status
        = |hdf5, real| hdf5.transfer(Read, dataset, datatype, [memory, file], list, real);
    fn H5Dwrite | H5Dwrite_async(dataset: Id, datatype: Id, memory: Id, file: Id, list: Id, buffer: usize) -> Status
        = |hdf5, real| hdf5.transfer(Write, dataset, datatype, [memory, file], list, real);

    fn H5Dread_multi | H5Dread_multi_async(count: usize, datasets: *const Id, datatypes: usize, memory: *const Id, file: *const Id, list: Id, buffers: usize) -> Status
        = |hdf5, real| hdf5.transfer_many(Read, arrays(count, [datasets, memory, file]), list, &real);
    fn H5Dwrite_multi | H5Dwrite_multi_async(count: usize, datasets: *const Id, datatypes: usize, memory: *const Id, file: *const Id, list: Id, buffers: usize) -> Status
        = |hdf5, real| hdf5.transfer_many(Write, arrays(count, [datasets, memory, file]), list, &real);

    fn H5Dwrite_chunk(dataset: Id, list: Id, filters: u32, offset: *const u64, size: usize, buffer: usize) -> Status
        = |hdf5, real| hdf5.transfer_chunk(Write, dataset, &real, &|_| Some(size as u64));
    fn H5Dread_chunk(dataset: Id, list: Id, offset: *const u64, filters: usize, buffer: usize) -> Status
        = |hdf5, real| hdf5.transfer_chunk(Read, dataset, &real, &|known| hdf5.stored_size(dataset, known, offset));
    fn H5Dread_chunk1(dataset: Id, list: Id, offset: *const u64, filters: usize, buffer: usize) -> Status
        = |hdf5, real| hdf5.transfer_chunk(Read, dataset, &real, &|known| hdf5.stored_size(dataset, known, offset));
    fn H5Dread_chunk2(dataset: Id, list: Id, offset: *const u64, filters: usize, buffer: usize, size: *mut usize) -> Status
        = |hdf5, real| {
            // Without room for the chunk, the call only reports its size.
            let room = size_at(size).filter(|_| buffer != 0);
            hdf5.transfer_chunk(Read, dataset, &real, &|_| size_at(size).filter(|&size| Some(size) <= room))
        };
}

impl Hdf5 {
    #[inline]
    fn transfer(
        &self,
        direction: Direction,
        id: Id,
        datatype: Id,
        spaces: [Id; 2],
        list: Id,
        real: impl FnOnce() -> Status,
    ) -> Status {
        self.on_dataset(id, real, |dataset, status, ended| {
            if status < 0 {
                return count_failure(dataset, direction, ended);
            }
            let mut selection = self.selection(id, dataset, spaces);
            selection.is_converted = selection.bytes >= LEAST_CONVERTED_BYTES && self.converts(id, datatype);
            count(dataset, direction, &selection, Mode::of(&self.api, dataset, list), ended);
        })
    }

    #[inline(never)]
    fn converts(&self, dataset: Id, in_memory: Id) -> bool {
        let api = &self.api.common;
        // SAFETY: neither takes a pointer, and the id is a datatype's.
        let is_equal = || unsafe {
            Common::borrowing((api.H5Dget_type)(dataset), api.H5Tclose, |stored| {
                Some((api.H5Tequal)(stored, in_memory))
            })
        };
        self.api.quietly(is_equal) == Some(0)
    }

    /// Each dataset gets a share of the call's time, and of the I/O below it, by its bytes.
    fn transfer_many(
        &self,
        direction: Direction,
        arrays: Option<[&[Id]; 3]>,
        list: Id,
        real: &dyn Fn() -> Status,
    ) -> Status {
        let Some([ids, memory, file]) = arrays else { return real() };
        let first = ids.first().and_then(|&id| self.datasets.get(id)?.target());
        timed(Layer::H5D, first, real, |status, ended| {
            if status < 0 {
                for (place, dataset) in (0..).zip(ids.iter().filter_map(|&id| self.datasets.get(id))) {
                    count_failure(&dataset, direction, ended.part(place, place + 1, ids.len() as i64));
                }
                return;
            }
            let part = |(place, &id): (usize, &Id)| {
                let dataset = self.datasets.get(id).or_else(|| self.adopt(id, &ended))?;
                Some((self.selection(id, &dataset, [memory[place], file[place]]), dataset))
            };
            let parts: Vec<(Selection, Arc<Dataset>)> = ids.iter().enumerate().filter_map(part).collect();
            let weight = |selection: &Selection| signed(selection.bytes.max(1));
            let (mut before, whole) = (0, parts.iter().map(|(selection, _)| weight(selection)).sum());
            for (selection, dataset) in parts {
                let mode = Mode::of(&self.api, &dataset, list);
                count(
                    &dataset,
                    direction,
                    &selection,
                    mode,
                    ended.part(before, before + weight(&selection), whole),
                );
                before += weight(&selection);
            }
        })
    }

    /// `moved` is asked after success, and gives `None` if the call moved no chunk.
    fn transfer_chunk(
        &self,
        direction: Direction,
        id: Id,
        real: &dyn Fn() -> Status,
        moved: &dyn Fn(&Dataset) -> Option<u64>,
    ) -> Status {
        self.on_dataset(id, real, |dataset, status, ended| match (status >= 0).then(|| moved(dataset)) {
            None => count_failure(dataset, direction, ended),
            Some(None) => dataset.record(ended, |entry| entry.meta()),
            Some(Some(bytes)) => {
                let chunk = Selection { bytes, chunk_bytes: bytes, ..Selection::default() };
                count(dataset, direction, &chunk, Mode::Independent, ended);
            }
        })
    }

    /// The size in the file of the chunk at `offset`.
    ///
    /// # Safety
    /// HDF5 has just read that chunk.
    unsafe fn stored_size(&self, id: Id, dataset: &Dataset, offset: *const u64) -> Option<u64> {
        let mut bytes = dataset.storage.chunk_bytes();
        if dataset.storage.filters > 0 {
            let ask = self.api.direct.as_ref()?.H5Dget_chunk_storage_size;
            // SAFETY: as the caller promises, and HDF5 fills in one number.
            self.api.quietly(|| unsafe { ask(id, offset, &mut bytes) });
        }
        Some(bytes)
    }
}

#[inline(always)]
fn count(dataset: &Dataset, direction: Direction, selection: &Selection, mode: Mode, ended: FinishedCall) {
    match dataset.target() {
        Some(target) => ended.record(target, |entry| describe(entry, direction, selection, mode)),
        // The call may have to wait for the dataset's name, with a copy of what it did.
        None => {
            let selection = *selection;
            dataset.record(ended, move |entry| describe(entry, direction, &selection, mode));
        }
    }
}

#[inline(never)]
fn describe(entry: CallEntry, direction: Direction, selection: &Selection, mode: Mode) {
    entry.shaped(direction, signed(selection.bytes), &selection.shape);
    if let Some(kind) = selection.kind {
        entry.count(kind, 1);
    }
    entry.count(Counter::CHUNK_BYTES_TOUCHED, signed(selection.chunk_bytes));
    entry.count(Counter::CONVERTED_BYTES, if selection.is_converted { signed(selection.bytes) } else { 0 });
    mode.count(entry, direction, signed(selection.bytes));
}

fn count_failure(dataset: &Dataset, direction: Direction, ended: FinishedCall) {
    dataset.record(ended, move |entry| entry.failed(direction.failed()));
}

/// The arrays of a `_multi` call, unless one is null, which HDF5 refuses.
///
/// # Safety
/// Each is null, or holds `count` ids for as long as the result is used.
unsafe fn arrays<'call>(count: usize, arrays: [*const Id; 3]) -> Option<[&'call [Id]; 3]> {
    let usable = |array: &*const Id| !array.is_null() && array.is_aligned();
    let fits = count <= isize::MAX as usize / size_of::<Id>();
    // SAFETY: as the caller promises.
    (fits && arrays.iter().all(usable))
        .then(|| arrays.map(|array| unsafe { std::slice::from_raw_parts(array, count) }))
}

/// # Safety
/// `size` is null or readable.
unsafe fn size_at(size: *const usize) -> Option<u64> {
    // SAFETY: as the caller promises.
    (!size.is_null()).then(|| unsafe { size.read_unaligned() } as u64)
}

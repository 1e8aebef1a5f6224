//! How a dataset is stored: its type's size, its chunks, their filters and cache, and whether it is filled.

use std::ffi::c_int;

use iotrace_counters::Counter;

use super::api::{Common, Id, MAX_RANK};
use crate::layers::library_layer::{CallEntry, answer, signed};

/// `H5D_CHUNKED` and `H5D_VIRTUAL`.
const CHUNKED: c_int = 2;
const VIRTUAL: c_int = 3;
/// `H5Z_FILTER_DEFLATE` and `H5Z_FILTER_FLETCHER32`.
const DEFLATE: c_int = 1;
const CHECKSUM: c_int = 3;
/// `H5D_FILL_TIME_ALLOC`, `H5D_FILL_TIME_IFSET` and `H5D_FILL_VALUE_USER_DEFINED`.
const FILL_ALWAYS: c_int = 0;
const FILL_IF_SET: c_int = 2;
const FILL_VALUE_SET: c_int = 2;

#[derive(Clone, Default)]
pub(super) struct Storage {
    pub(super) element_bytes: u64,
    /// Empty unless the dataset is chunked.
    pub(super) chunk: Vec<u64>,
    pub(super) filters: u32,
    pub(super) is_virtual: bool,
    last_filter: c_int,
    deflate_level: u32,
    cache_bytes: usize,
    is_filled: bool,
}

impl Storage {
    /// To be called quietly.
    pub(super) fn of(api: &Common, dataset: Id) -> Option<Self> {
        // SAFETY: each id is closed by the function for its kind, and the cache's size is one `size_t`.
        unsafe {
            let size = |datatype| Some((api.H5Tget_size)(datatype) as u64);
            let element_bytes = Common::borrowing((api.H5Dget_type)(dataset), api.H5Tclose, size)?;
            let in_list = |list| Self::in_creation_list(api, list);
            let mut storage = Common::borrowing((api.H5Dget_create_plist)(dataset), api.H5Pclose, in_list)
                .unwrap_or_default();
            if !storage.chunk.is_empty() {
                let cache = |list| answer(|bytes| (api.H5Pget_chunk_cache)(list, 0, bytes, 0));
                storage.cache_bytes =
                    Common::borrowing((api.H5Dget_access_plist)(dataset), api.H5Pclose, cache).unwrap_or(0);
            }
            Some(Self { element_bytes, ..storage })
        }
    }

    fn in_creation_list(api: &Common, list: Id) -> Option<Self> {
        let mut chunk = [0; MAX_RANK];
        // SAFETY: HDF5 is told how many sizes and parameters there is room for. The others fill in one number.
        unsafe {
            let layout = (api.H5Pget_layout)(list);
            let rank = if layout == CHUNKED {
                (api.H5Pget_chunk)(list, MAX_RANK as c_int, chunk.as_mut_ptr())
            } else {
                0
            };
            let is_value_set =
                || answer(|kind| (api.H5Pfill_value_defined)(list, kind)) == Some(FILL_VALUE_SET);
            let fill_time = answer(|time| (api.H5Pget_fill_time)(list, time));
            let mut storage = Self {
                chunk: chunk.get(..usize::try_from(rank).ok()?)?.to_vec(),
                filters: (api.H5Pget_nfilters)(list).max(0) as u32,
                is_virtual: layout == VIRTUAL,
                is_filled: fill_time == Some(FILL_ALWAYS) || fill_time == Some(FILL_IF_SET) && is_value_set(),
                ..Self::default()
            };
            for place in 0..storage.filters {
                let mut parameter = 0;
                match (api.H5Pget_filter2)(list, place, 0, &mut 1, &mut parameter, 0, 0, 0) {
                    ..=0 | CHECKSUM => {}
                    DEFLATE => (storage.last_filter, storage.deflate_level) = (DEFLATE, parameter),
                    filter => storage.last_filter = filter,
                }
            }
            Some(storage)
        }
    }

    pub(super) fn chunk_bytes(&self) -> u64 {
        self.chunk.iter().fold(self.element_bytes, |bytes, &size| bytes.saturating_mul(size))
    }

    pub(super) fn count(&self, entry: CallEntry) {
        entry.count(Counter::DATATYPE_SIZE, signed(self.element_bytes));
        entry.count(Counter::FILTERS, self.filters.into());
        entry.count(Counter::FILTER_ID, self.last_filter.into());
        entry.count(Counter::DEFLATE_LEVEL, self.deflate_level.into());
        entry.count(Counter::CHUNK_CACHE_BYTES, signed(self.cache_bytes as u64));
        entry.count(Counter::USE_FILL, self.is_filled.into());
        for (counter, &size) in Counter::CHUNK_SIZE.iter().zip(self.chunk.iter().rev()) {
            entry.count(counter, signed(size));
        }
    }
}

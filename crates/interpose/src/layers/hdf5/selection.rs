//! Which elements a transfer moved. The dataspaces are ones that HDF5 has just accepted, so no query can fail.

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use iotrace_counters::{Counter, Tallied};
use iotrace_logfmt::topic;

use super::Hdf5;
use super::api::{DEFAULT, Id, MAX_RANK};
use super::dataset::Dataset;
use super::geometry::SlabDimension;
use crate::layers::library_layer::signed;
use crate::process::facts;

/// `H5S_PLIST`, the last of the numbers that stand in for a dataspace: the transfer list holds the selection.
const IN_LIST: Id = 2;

/// `H5S_sel_type`.
const POINTS: c_int = 1;
const HYPERSLABS: c_int = 2;
const ALL: c_int = 3;

/// How many dimensions a shape keeps.
const SHAPE_RANK: usize = Tallied::SHAPE_LEN / 2;

#[derive(Clone, Copy, Default)]
pub(super) struct Selection {
    pub(super) bytes: u64,
    /// The counter of its kind. A whole dataset has none.
    pub(super) kind: Option<Counter>,
    /// 0 unless it is a regular hyperslab.
    pub(super) shape: [i64; Tallied::SHAPE_LEN],
    /// The size of the chunks that it touches, if it is regular.
    pub(super) chunk_bytes: u64,
    /// Whether its type in memory is known not to be the dataset's.
    pub(super) is_converted: bool,
}

impl Hdf5 {
    #[inline]
    pub(super) fn selection(&self, id: Id, dataset: &Dataset, [memory, file]: [Id; 2]) -> Selection {
        match file {
            DEFAULT => self.whole(id, dataset),
            IN_LIST => self.in_list(dataset, memory),
            _ => self.in_space(id, dataset, file),
        }
    }

    #[inline]
    fn whole(&self, id: Id, dataset: &Dataset) -> Selection {
        let extent =
            if dataset.extent.is_current() { dataset.extent } else { self.measure_again(id, dataset).extent };
        Selection {
            bytes: extent.points.saturating_mul(dataset.storage.element_bytes),
            chunk_bytes: extent.chunks.saturating_mul(dataset.storage.chunk_bytes()),
            ..Selection::default()
        }
    }

    fn in_space(&self, id: Id, dataset: &Dataset, space: Id) -> Selection {
        let api = &self.api.common;
        // SAFETY: takes no pointer.
        let is_regular = || unsafe { (api.H5Sis_regular_hyperslab)(space) } > 0;
        // SAFETY: takes no pointer.
        match unsafe { (api.H5Sget_select_type)(space) } {
            HYPERSLABS if is_regular() => self.regular(dataset, space),
            HYPERSLABS => self.counted(dataset, space, Some(Counter::IRREGULAR_HYPERSLAB_SELECTS)),
            POINTS => self.counted(dataset, space, Some(Counter::POINT_SELECTS)),
            // The space's own extent counts, which may be older than the dataset's.
            ALL if !dataset.storage.chunk.is_empty() => {
                let (whole, selected) = (self.whole(id, dataset), self.counted(dataset, space, None));
                if whole.bytes == selected.bytes { whole } else { selected }
            }
            _ => self.counted(dataset, space, None),
        }
    }

    fn regular(&self, dataset: &Dataset, space: Id) -> Selection {
        // The space need not have the dataset's rank. A count of 0 marks the end of its dimensions.
        let (mut counts, mut others) = ([0; MAX_RANK], [[MaybeUninit::<u64>::uninit(); MAX_RANK]; 3]);
        let [starts, strides, blocks] = others.each_mut().map(|array| array.as_mut_ptr().cast::<u64>());
        // SAFETY: no dataspace has more dimensions than the arrays hold.
        unsafe {
            (self.api.common.H5Sget_regular_hyperslab)(space, starts, strides, counts.as_mut_ptr(), blocks)
        };

        let storage = &dataset.storage;
        let mut selection =
            Selection { kind: Some(Counter::REGULAR_HYPERSLAB_SELECTS), ..Selection::default() };
        let (mut points, mut chunks) = (u64::from(counts[0] != 0), 1_u64);
        for (dimension, &count) in counts.iter().enumerate().take_while(|&(_, &count)| count != 0) {
            // SAFETY: HDF5 filled in the other arrays as far as the counts.
            let [start, stride, block] =
                [starts, strides, blocks].map(|array| unsafe { *array.add(dimension) });
            let span = SlabDimension { start, stride, count, block };
            points = points.saturating_mul(span.length());
            chunks =
                chunks.saturating_mul(storage.chunk.get(dimension).map_or(0, |&chunk| span.chunks(chunk)));
            if let Some(place) = (SHAPE_RANK - 1).checked_sub(dimension) {
                selection.shape[place] = signed(span.length());
                selection.shape[SHAPE_RANK + place] = signed(stride);
            }
        }
        selection.bytes = points.saturating_mul(storage.element_bytes);
        selection.chunk_bytes = if points == 0 { 0 } else { chunks.saturating_mul(storage.chunk_bytes()) };
        selection
    }

    /// HDF5 has no query for a selection in a list, but the one in memory has as many elements.
    #[cold]
    fn in_list(&self, dataset: &Dataset, memory: Id) -> Selection {
        static NOTED: AtomicBool = AtomicBool::new(false);
        if memory > IN_LIST {
            return self.counted(dataset, memory, None);
        }
        if !NOTED.swap(true, Relaxed) {
            let sentence =
                "Transfers with H5S_PLIST and no memory dataspace count as 0 bytes of their dataset.";
            facts::note(topic::BLIND_SPOT, b"hdf5-selection-in-list", sentence.as_bytes());
        }
        Selection::default()
    }

    fn counted(&self, dataset: &Dataset, space: Id, kind: Option<Counter>) -> Selection {
        // SAFETY: takes no pointer.
        let points = unsafe { (self.api.common.H5Sget_select_npoints)(space) }.max(0) as u64;
        Selection {
            bytes: points.saturating_mul(dataset.storage.element_bytes),
            kind,
            ..Selection::default()
        }
    }
}

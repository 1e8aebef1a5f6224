//! What we know of an open dataset, and where its calls are recorded.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use iotrace_counters::Counter;
use parking_lot::Mutex;

use super::api::{Api, Common, Id};
use super::geometry;
use super::open_file::OpenFile;
use super::storage::Storage;
use crate::layers::library_layer::{self, CallEntry, FinishedCall, Target, signed};

/// Stands for the path of datasets that have none, or whose path would cost too much to find.
pub(super) const UNNAMED: &[u8] = b"<unnamed>";

/// How many calls on an anonymous dataset wait for its name. Those and any more then count as unnamed.
const MAX_WAITING: usize = 4096;

/// Goes up whenever any dataset may have changed its size, which all of its ids then see.
/// Relaxed: HDF5's own lock, or the program's, orders a resize before a transfer.
static RESIZES: AtomicU64 = AtomicU64::new(0);

type Waiting = Box<dyn FnOnce(Target) + Send>;

#[derive(Clone)]
pub(super) struct Dataset {
    pub(super) file: Arc<OpenFile>,
    pub(super) storage: Storage,
    pub(super) extent: Extent,
    naming: Naming,
}

#[derive(Clone)]
enum Naming {
    Excluded,
    Named(Target),
    /// Calls that are recorded once the dataset has a name; `None` when they have been.
    Anonymous(Arc<Mutex<Option<Vec<Waiting>>>>),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    rank: usize,
    /// The fastest dimension first.
    sizes: [u64; 5],
    pub(super) points: u64,
    pub(super) chunks: u64,
    /// [`RESIZES`] when this was asked.
    as_of: u64,
}

impl Dataset {
    /// A dataset that is at `path`, or else anonymous. To be called quietly.
    pub(super) fn describe(api: &Api, id: Id, file: Arc<OpenFile>, path: Option<&[u8]>) -> Self {
        let naming = match path {
            None if file.target.is_some() => Naming::Anonymous(Arc::new(Mutex::new(Some(Vec::new())))),
            _ => Naming::of(&file, path.unwrap_or(UNNAMED)),
        };
        let storage = file.target.and_then(|_| Storage::of(&api.common, id)).unwrap_or_default();
        let extent = file.target.and_then(|_| Extent::of(&api.common, id, &storage)).unwrap_or_default();
        Self { file, storage, extent, naming }
    }

    /// The same dataset with its present extent. To be called quietly.
    pub(super) fn measured_again(&self, api: &Api, id: Id) -> Self {
        let extent = Extent::of(&api.common, id, &self.storage).unwrap_or(self.extent);
        Self { extent, ..self.clone() }
    }

    /// The same dataset at `path`, with all that waited for a name recorded there.
    pub(super) fn named(&self, path: &[u8]) -> Self {
        let naming = Naming::of(&self.file, path);
        self.record_waiting(&naming);
        Self { naming, ..self.clone() }
    }

    pub(super) fn is_anonymous(&self) -> bool {
        matches!(self.naming, Naming::Anonymous(_))
    }

    #[inline]
    pub(super) fn is_excluded(&self) -> bool {
        matches!(self.naming, Naming::Excluded)
    }

    #[inline]
    pub(super) fn target(&self) -> Option<Target> {
        if let Naming::Named(target) = self.naming { Some(target) } else { None }
    }

    #[inline]
    pub(super) fn record(&self, ended: FinishedCall, count: impl FnOnce(CallEntry) + Send + 'static) {
        match self.naming {
            Naming::Excluded => {}
            Naming::Named(target) => ended.record(target, count),
            Naming::Anonymous(_) => self.record_later(Box::new(move |target| ended.record(target, count))),
        }
    }

    #[cold]
    fn record_later(&self, call: Waiting) {
        let Naming::Anonymous(waiting) = &self.naming else { return };
        if let Some(calls) = waiting.lock().as_mut().filter(|calls| calls.len() < MAX_WAITING) {
            return calls.push(call);
        }
        if let Some(target) = self.named(UNNAMED).target() {
            call(target);
        }
    }

    fn record_waiting(&self, naming: &Naming) {
        if let (Naming::Anonymous(waiting), &Naming::Named(target)) = (&self.naming, naming) {
            let calls = waiting.lock().take();
            calls.into_iter().flatten().for_each(|call| call(target));
        }
    }

    /// Counts what the dataset looks like.
    pub(super) fn description(&self) -> impl FnOnce(CallEntry) + Send + use<> {
        let (storage, extent) = (self.storage.clone(), self.extent);
        move |entry| {
            entry.count(Counter::DATASPACE_NDIMS, extent.rank as i64);
            entry.count(Counter::DATASPACE_NPOINTS, signed(extent.points));
            Counter::DATASPACE_SIZE
                .iter()
                .zip(extent.sizes)
                .for_each(|(counter, size)| entry.count(counter, signed(size)));
            storage.count(entry);
        }
    }
}

impl Naming {
    fn of(file: &OpenFile, path: &[u8]) -> Self {
        file.target.and_then(|file| library_layer::member(file, path)).map_or(Self::Excluded, Self::Named)
    }
}

impl Extent {
    pub(super) fn invalidate_all() {
        RESIZES.fetch_add(1, Relaxed);
    }

    #[inline]
    pub(super) fn is_current(&self) -> bool {
        self.as_of == RESIZES.load(Relaxed)
    }

    fn of(api: &Common, dataset: Id, storage: &Storage) -> Option<Self> {
        let as_of = RESIZES.load(Relaxed);
        // SAFETY: takes no pointer.
        let own_space = || unsafe { (api.H5Dget_space)(dataset) };
        let space =
            storage.is_virtual.then(|| mapped_space(api, dataset)).flatten().unwrap_or_else(own_space);
        // SAFETY: the id is a dataspace's.
        let (sizes, points) = unsafe { Common::borrowing(space, api.H5Sclose, |space| api.extent(space)) }?;
        let (chunks, mut fastest_first) =
            (geometry::chunks_in(&sizes, &storage.chunk), sizes.iter().rev().copied());
        Some(Self {
            rank: sizes.len(),
            sizes: std::array::from_fn(|_| fastest_first.next().unwrap_or(0)),
            points,
            chunks,
            as_of,
        })
    }
}

/// A space as large as a virtual dataset. `H5Dget_space` would open its sources, and could make it grow
/// beyond the buffer that the program has sized for it.
fn mapped_space(api: &Common, dataset: Id) -> Option<Id> {
    let mut mappings = 0;
    // SAFETY: the count is one `size_t`. The others take no pointer.
    unsafe {
        Common::borrowing((api.H5Dget_create_plist)(dataset), api.H5Pclose, |list| {
            (api.H5Pget_virtual_count)(list, &mut mappings);
            (mappings > 0).then(|| (api.H5Pget_virtual_vspace)(list, 0))
        })
    }
}

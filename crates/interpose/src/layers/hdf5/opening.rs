//! The ways to create, open and name a dataset.

use std::ffi::{c_char, c_int};
use std::sync::Arc;

use iotrace_counters::{Counter, Layer};

use super::api::{Id, IdType, Status};
use super::dataset::{Dataset, UNNAMED};
use super::open_file::OpenFile;
use super::{Hdf5, wrap_hdf5};
use crate::layers::library_layer::{self, FinishedCall, timed};
use crate::sys::{c_string, guard};

/// `H5O_token_t`, which is passed by value.
#[derive(Clone, Copy)]
#[repr(C)]
struct Token([u8; 16]);

/// How a call says which object it wants.
#[derive(Clone, Copy)]
enum Route<'call> {
    /// A dataset, by name.
    Dataset(Option<&'call [u8]>),
    /// The same, by the interface of HDF5 1.6.
    Deprecated(Option<&'call [u8]>),
    Anonymous,
    /// Any object, by name.
    Object(Option<&'call [u8]>),
    /// Any object, by its place in a group.
    Index,
    /// Any object, by its place in the file.
    Address,
}

wrap_hdf5! {
    fn H5Dcreate1(location: Id, name: *const c_char, datatype: Id, space: Id, creation: Id) -> Id
        = |hdf5, real| hdf5.open(location, Route::Deprecated(c_string(name)), &real);
    fn H5Dcreate2 | H5Dcreate_async(location: Id, name: *const c_char, datatype: Id, space: Id, link: Id, creation: Id, access: Id) -> Id
        = |hdf5, real| hdf5.open(location, Route::Dataset(c_string(name)), &real);
    fn H5Dcreate_anon(location: Id, datatype: Id, space: Id, creation: Id, access: Id) -> Id
        = |hdf5, real| hdf5.open(location, Route::Anonymous, &real);
    fn H5Dopen1(location: Id, name: *const c_char) -> Id
        = |hdf5, real| hdf5.open(location, Route::Deprecated(c_string(name)), &real);
    fn H5Dopen2 | H5Dopen_async(location: Id, name: *const c_char, access: Id) -> Id
        = |hdf5, real| hdf5.open(location, Route::Dataset(c_string(name)), &real);
    fn H5Oopen | H5Oopen_async(location: Id, name: *const c_char, access: Id) -> Id
        = |hdf5, real| hdf5.open(location, Route::Object(c_string(name)), &real);
    fn H5Oopen_by_idx | H5Oopen_by_idx_async(location: Id, group: *const c_char, index: c_int, order: c_int, place: u64, access: Id) -> Id
        = |hdf5, real| hdf5.open(location, Route::Index, &real);
    fn H5Oopen_by_addr(location: Id, address: u64) -> Id = |hdf5, real| hdf5.open(location, Route::Address, &real);
    fn H5Oopen_by_token(location: Id, token: Token) -> Id = |hdf5, real| hdf5.open(location, Route::Address, &real);
    fn H5Olink(object: Id, location: Id, name: *const c_char, creation: Id, access: Id) -> Status
        = |hdf5, real| hdf5.link(object, location, c_string(name), &real);
}

impl Hdf5 {
    fn open(&self, location: Id, route: Route, real: &dyn Fn() -> Id) -> Id {
        let Some(file) = self.file_before_call(location) else { return real() };
        // Asked beforehand, since a failed open needs its name too.
        let path = match route {
            Route::Dataset(Some(name)) | Route::Deprecated(Some(name)) if file.target.is_some() => {
                guard::isolated(|| self.api.quietly(|| self.path_at(location, name))).flatten()
            }
            _ => None,
        };
        timed(Layer::H5D, file.target, real, |id, ended| {
            if id < 0 {
                count_failure(&file, path, ended);
            } else if self.api.type_of(id) != IdType::Dataset {
                file.target.inspect(|&file| ended.in_layer(Layer::H5F).record(file, |entry| entry.meta()));
                self.objects.insert(id, file.clone());
            } else if let Some(dataset) = self.api.quietly(|| self.describe(id, location, &file, route, path))
            {
                let (description, deprecated) =
                    (dataset.description(), matches!(route, Route::Deprecated(_)));
                dataset.record(ended, move |entry| {
                    entry.open();
                    entry.count(Counter::USE_DEPRECATED, deprecated.into());
                    description(entry);
                });
                self.datasets.insert(id, Arc::new(dataset));
            }
        })
    }

    fn describe(
        &self,
        id: Id,
        location: Id,
        near: &Arc<OpenFile>,
        route: Route,
        path: Option<Vec<u8>>,
    ) -> Option<Dataset> {
        let file = self.file_of(id, Some(near))?;
        let path = match route {
            Route::Anonymous => return Some(Dataset::describe(&self.api, id, file, None)),
            _ if file.target.is_none() => None,
            Route::Address => self.search_path(id, &file),
            Route::Dataset(_) | Route::Deprecated(_) if Arc::ptr_eq(&file, near) => path,
            Route::Object(Some(name)) if Arc::ptr_eq(&file, near) => self.path_at(location, name),
            _ => self.api.path(id),
        };
        Some(Dataset::describe(&self.api, id, file, Some(path.as_deref().unwrap_or(UNNAMED))))
    }

    /// Learns of a dataset that a call has just used, and that was opened unseen, as through a reference.
    #[cold]
    pub(super) fn adopt(&self, id: Id, ended: &FinishedCall) -> Option<Arc<Dataset>> {
        if self.api.type_of(id) != IdType::Dataset {
            return None;
        }
        let describe = || self.describe(id, id, &self.file_of(id, None)?, Route::Address, None);
        let dataset = Arc::new(self.api.quietly(describe)?);
        dataset.record(ended.part(0, 0, 1), dataset.description());
        self.datasets.insert(id, dataset.clone());
        Some(dataset)
    }

    fn link(&self, object: Id, location: Id, name: Option<&[u8]>, real: &dyn Fn() -> Status) -> Status {
        let dataset = self.datasets.get(object).filter(|dataset| dataset.is_anonymous());
        let (Some(dataset), Some(name)) = (dataset, name) else { return real() };
        timed(Layer::H5D, None, real, |status, ended| {
            if status < 0 {
                return dataset.record(ended, |entry| entry.failed(Counter::FAILED_OTHERS));
            }
            let path = self.api.quietly(|| self.path_at(location, name));
            let named = dataset.named(path.as_deref().unwrap_or(UNNAMED));
            named.record(ended, |entry| entry.meta());
            self.datasets.insert(object, Arc::new(named));
        })
    }
}

/// What was not found has no type, so it counts as a dataset only if it was asked for as one.
fn count_failure(file: &OpenFile, path: Option<Vec<u8>>, ended: FinishedCall) {
    let Some(file) = file.target else { return };
    match path.and_then(|path| library_layer::member(file, &path)) {
        Some(dataset) => ended.record(dataset, |entry| entry.failed(Counter::FAILED_OPENS)),
        None => ended.in_layer(Layer::H5F).record(file, |entry| entry.failed(Counter::FAILED_OTHERS)),
    }
}

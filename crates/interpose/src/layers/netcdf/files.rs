//! Calls on a whole file.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use iotrace_counters::{Counter, Layer};

use super::api::SUCCESS;
use super::function::{Action, Opening};
use super::open_file::OpenFile;
use super::{Arguments, Netcdf, Real, file_number};
use crate::layers::library_layer::{self, element, timed};
use crate::sys::guard;

/// Bits of the mode: `NC_DISKLESS`, `NC_PERSIST` and `NC_INMEMORY`.
const DISKLESS: c_int = 0x8;
const PERSIST: c_int = 0x4000;
const IN_MEMORY: c_int = 0x8000;

/// Not a URL, and not the name of something that stays in memory.
fn is_file(name: &[u8], mode: c_int, creates: bool) -> bool {
    let stays_in_memory = mode & IN_MEMORY != 0 || creates && mode & (DISKLESS | PERSIST) == DISKLESS;
    !name.is_empty() && !stays_in_memory && !name.windows(3).any(|part| part == b"://")
}

impl Netcdf {
    /// # Safety
    /// If `real` succeeds, it has stored the file's id at the address `id`, unless that is null.
    pub(super) unsafe fn open(
        &self,
        name: Option<&[u8]>,
        mode: c_int,
        how: Opening,
        id: usize,
        real: Real,
    ) -> usize {
        let target = guard::isolated(|| {
            let name = name.filter(|name| is_file(name, mode, how.creates))?;
            library_layer::file(if how.is_parallel { library_layer::without_file_system(name) } else { name })
        });
        let Some(target) = target.flatten() else { return real() };
        timed(Layer::NETCDF_FILE, Some(target), real, |status, ended| {
            if status as c_int != SUCCESS {
                return ended.record(target, |entry| entry.failed(Counter::FAILED_OPENS));
            }
            // SAFETY: as the caller promises.
            let opened = unsafe { element(id, 0) }.and_then(|id| Some((id, self.api.format(id)?)));
            ended.record(target, |entry| {
                if how.creates {
                    entry.create()
                } else {
                    entry.open()
                }
                opened.inspect(|(_, format)| entry.count(Counter::FORMAT, format.number.into()));
            });
            if let Some((id, format)) = opened {
                self.files.insert(file_number(id), Arc::new(OpenFile::new(target, format, how.is_parallel)));
            }
        })
    }

    pub(super) fn close(&self, group: c_int, file: &OpenFile, real: Real) -> usize {
        timed(Layer::NETCDF_FILE, Some(file.target), real, |status, ended| {
            let is_closed = status as c_int == SUCCESS;
            ended.record(file.target, |entry| {
                if is_closed { entry.close() } else { entry.failed(Counter::FAILED_OTHERS) }
            });
            // A failed close may or may not have given up the id, which an excluded file could get next.
            if is_closed || self.api.format(group).is_none() {
                self.files.remove(file_number(group));
            }
        })
    }
}

impl OpenFile {
    pub(super) fn act(&self, action: Action, real: Real) -> usize {
        timed(Layer::NETCDF_FILE, Some(self.target), real, |status, ended| {
            ended.record(self.target, |entry| match (action, status as c_int == SUCCESS) {
                (Action::Sync, false) => entry.failed(Counter::FAILED_SYNCS),
                (_, false) => entry.failed(Counter::FAILED_OTHERS),
                (Action::Sync, true) => entry.sync_as(Counter::SYNCS),
                (Action::Define, true) => entry.meta(),
                (Action::Attribute(calls), true) => entry.meta_as(calls),
                (Action::EnterDefineMode, true) => {
                    self.is_redefined.store(true, Relaxed);
                    entry.meta_as(Counter::REDEFS);
                }
                (Action::LeaveDefineMode, true) => entry.leave_define_mode(self.is_redefined.load(Relaxed)),
            });
        })
    }

    /// Passes on a query for a dimension's length, and keeps the answer. netCDF's own queries come here too.
    ///
    /// # Safety
    /// `arguments` are those of such a query, and the length goes to the one at `length_at`.
    pub(super) unsafe fn watch_length(&self, arguments: Arguments, length_at: usize, real: Real) -> usize {
        let status = real();
        if status as c_int == SUCCESS && self.is_parallel {
            // SAFETY: as the caller promises.
            let length = unsafe { element(arguments[length_at], 0) };
            guard::isolated(|| {
                length.inspect(|&length| self.lengths_seen.insert(arguments[1] as c_int, length))
            });
        }
        status
    }
}

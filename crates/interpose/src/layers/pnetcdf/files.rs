//! Calls on a whole file.

use std::ffi::{c_char, c_int};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use iotrace_counters::{Counter, Direction, Layer};

use super::api::{OUT_OF_RANGE, SUCCESS};
use super::open_file::OpenFile;
use super::requests::Named;
use super::{Pnetcdf, wrap_pnetcdf};
use crate::layers::library_layer::{self, CallEntry, timed};
use crate::sys::{c_string, guard};

#[derive(Clone, Copy)]
enum Action {
    EnterDefineMode,
    LeaveDefineMode,
    Sync,
    Wait(Counter),
}

wrap_pnetcdf! {
    fn ncmpi_create(comm: usize, path: *const c_char, mode: c_int, info: usize, id: *mut c_int) = |real| open(c_string(path), true, id, real);
    fn ncmpi_open(comm: usize, path: *const c_char, mode: c_int, info: usize, id: *mut c_int) = |real| open(c_string(path), false, id, real);
    fn ncmpi_close(id: c_int) = |real| close(id, real);
    fn ncmpi_abort(id: c_int) = |real| close(id, real);
    fn ncmpi_redef(id: c_int) = |real| act(id, Action::EnterDefineMode, real);
    fn ncmpi_enddef(id: c_int) = |real| act(id, Action::LeaveDefineMode, real);
    fn ncmpi__enddef(id: c_int, header_gap: i64, alignment: i64, gap: i64, record_alignment: i64) = |real| act(id, Action::LeaveDefineMode, real);
    fn ncmpi_sync(id: c_int) = |real| act(id, Action::Sync, real);
    fn ncmpi_wait(id: c_int, count: c_int, requests: usize, statuses: usize) = |real| settle(id, Named::by(count, requests), Some(Counter::INDEP_WAITS), real);
    fn ncmpi_wait_all(id: c_int, count: c_int, requests: usize, statuses: usize) = |real| settle(id, Named::by(count, requests), Some(Counter::COLL_WAITS), real);
    fn ncmpi_cancel(id: c_int, count: c_int, requests: usize, statuses: usize) = |real| settle(id, Named::by(count, requests), None, real);
}

/// # Safety
/// If `real` succeeds, it has stored the file's id at `id`.
unsafe fn open(path: Option<&[u8]>, creates: bool, id: *const c_int, real: &dyn Fn() -> c_int) -> c_int {
    let Some(pnetcdf) = Pnetcdf::traced() else { return real() };
    let target = guard::isolated(|| {
        library_layer::file(library_layer::without_file_system(path.filter(|path| !path.is_empty())?))
    });
    let Some(target) = target.flatten() else { return real() };
    timed(Layer::PNETCDF_FILE, Some(target), real, |status, ended| {
        if status != SUCCESS {
            return ended.record(target, |entry| entry.failed(Counter::FAILED_OPENS));
        }
        // SAFETY: as the caller promises.
        let id = unsafe { *id };
        let file = OpenFile::new(id, target);
        ended.record(target, |entry| {
            if creates {
                entry.create();
            } else {
                entry.open();
            }
            count_bytes(entry, file.uncounted_bytes(&pnetcdf.api));
        });
        pnetcdf.files.insert(file.id, Arc::new(file));
    })
}

fn close(id: c_int, real: &dyn Fn() -> c_int) -> c_int {
    let Some((pnetcdf, file)) = Pnetcdf::file(id) else { return real() };
    // The id is given up even if the call fails, and another thread may get it at once.
    pnetcdf.files.remove(id);
    let bytes = file.uncounted_bytes(&pnetcdf.api);
    guard::isolated(|| file.requests.settle(&Named::All(None), false));
    timed(Layer::PNETCDF_FILE, Some(file.target), real, |status, ended| {
        ended.record(file.target, |entry| {
            if status == SUCCESS {
                entry.close()
            } else {
                entry.failed(Counter::FAILED_OTHERS)
            }
            count_bytes(entry, bytes);
        });
    })
}

fn act(id: c_int, action: Action, real: &dyn Fn() -> c_int) -> c_int {
    let Some((pnetcdf, file)) = Pnetcdf::file(id) else { return real() };
    timed(Layer::PNETCDF_FILE, Some(file.target), real, |status, ended| {
        ended.record(file.target, |entry| {
            count_bytes(entry, file.uncounted_bytes(&pnetcdf.api));
            match (action, status == SUCCESS) {
                (Action::EnterDefineMode, true) => {
                    file.is_redefined.store(true, Relaxed);
                    entry.meta_as(Counter::REDEFS);
                }
                (Action::LeaveDefineMode, true) => entry.leave_define_mode(file.is_redefined.load(Relaxed)),
                (Action::Sync, true) => entry.sync_as(Counter::SYNCS),
                (Action::Wait(calls), true) => {
                    entry.count(calls, 1);
                    entry.count(Counter::F_WAIT_TIME, entry.span.ticks());
                    entry.count(Counter::F_WAIT_START_TIMESTAMP, entry.span.start);
                    entry.count(Counter::F_WAIT_END_TIMESTAMP, entry.span.end);
                }
                (Action::EnterDefineMode | Action::LeaveDefineMode, false) => {
                    entry.failed(Counter::FAILED_OTHERS)
                }
                (Action::Sync, false) => entry.failed(Counter::FAILED_SYNCS),
                (Action::Wait(_), false) => entry.failed(Counter::WAIT_FAILURES),
            }
        });
    })
}

/// A wait, with the counter of its kind, or else a cancellation.
fn settle(id: c_int, named: Named, wait: Option<Counter>, real: &dyn Fn() -> c_int) -> c_int {
    let status = wait.map_or_else(real, |calls| act(id, Action::Wait(calls), real));
    // A wait in the wrong mode leaves its requests as they are.
    if let Some((_, file)) = Pnetcdf::file(id).filter(|_| matches!(status, SUCCESS | OUT_OF_RANGE)) {
        guard::isolated(|| file.requests.settle(&named, wait.is_some()));
    }
    status
}

fn count_bytes(entry: CallEntry, bytes: [i64; 2]) {
    for direction in Direction::BOTH {
        entry.count(direction.bytes(), bytes[direction as usize]);
    }
}

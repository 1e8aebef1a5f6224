//! The calls that complete transfers. While no transfer is pending, they are passed straight through.
//!
//! A transfer is out of the table while a call may complete it: MPI may give its handle to another thread at once.

use std::ffi::{c_int, c_void};

use iotrace_counters::Layer;

use super::api::{Mpi, SUCCESS, Statuses};
use super::handle::Handle;
use super::pending::{Posted, TransferKey};
use super::status::Status;
use super::wrap_mpi;
use crate::layers::library_layer::{self, Call};
use crate::sys::guard;

wrap_mpi! {
    "Wait", (request: *mut Handle, status: Statuses)
        => |real| complete(request, 1, Reports::One, status, &|status| real(request, status));
    "Test", (request: *mut Handle, done: *mut c_int, status: Statuses)
        => |real| complete(request, 1, Reports::One, status, &|status| real(request, done, status));
    "Waitany", (len: c_int, list: *mut Handle, index: *mut c_int, status: Statuses)
        => |real| complete(list, len, Reports::One, status, &|status| real(len, list, index, status));
    "Testany", (len: c_int, list: *mut Handle, index: *mut c_int, done: *mut c_int, status: Statuses)
        => |real| complete(list, len, Reports::One, status, &|status| real(len, list, index, done, status));
    "Waitall", (len: c_int, list: *mut Handle, statuses: Statuses)
        => |real| complete(list, len, Reports::All, statuses, &|statuses| real(len, list, statuses));
    "Testall", (len: c_int, list: *mut Handle, done: *mut c_int, statuses: Statuses)
        => |real| complete(list, len, Reports::All, statuses, &|statuses| real(len, list, done, statuses));
    "Request_free", (request: *mut Handle) => |real| {
        let freed = Mpi::with_pending().filter(|_| !request.is_null());
        guard::isolated(|| freed?.pending.take(TransferKey::Request(freed?.handle_in(request, 0))).map(Posted::count_as_requested));
        real(request)
    };
}

macro_rules! alike {
    (some: $($some:literal)*; ends: $($end:literal)*) => {
        wrap_mpi! {
            $($some, (len: c_int, list: *mut Handle, count: *mut c_int, indices: *mut c_int, statuses: Statuses) => |real| {
                let real = |statuses| real(len, list, count, indices, statuses);
                complete(list, len, Reports::Some { count, indices }, statuses, &real)
            };)*
            $($end, (file: Handle, data: *mut c_void, status: Statuses)
                => |real| end_split(file, status, &|status| real(file, data, status));)*
        }
    };
}

alike! {
    some: "Waitsome" "Testsome";
    ends: "File_read_all_end" "File_read_at_all_end" "File_read_ordered_end"
          "File_write_all_end" "File_write_at_all_end" "File_write_ordered_end"
}

/// Which status a call gives for which request.
#[derive(Clone, Copy)]
enum Reports {
    One,
    All,
    Some { count: *const c_int, indices: *const c_int },
}

impl Reports {
    /// Where the status of the completed request at `index` is, if the call gave one.
    ///
    /// # Safety
    /// The call must have completed some of its `len` requests.
    unsafe fn place_of(self, index: usize, len: usize) -> Option<usize> {
        match self {
            Self::One => Some(0),
            Self::All => Some(index),
            // SAFETY: MPI has then set the count, and that many indices.
            Self::Some { count, indices } => unsafe {
                let count = usize::try_from(count.read()).ok()?.min(len);
                (0..count).find(|&place| indices.add(place).read() as usize == index)
            },
        }
    }
}

/// # Safety
/// The arguments must be those of `real`.
#[inline(always)]
unsafe fn complete(
    list: *const Handle,
    len: c_int,
    reports: Reports,
    statuses: Statuses,
    real: &dyn Fn(Statuses) -> c_int,
) -> c_int {
    match (Mpi::with_pending(), usize::try_from(len)) {
        // SAFETY: the caller's promise.
        (Some(mpi), Ok(len)) if !list.is_null() => unsafe { watch(mpi, list, len, reports, statuses, real) },
        _ => real(statuses),
    }
}

#[inline(never)]
unsafe fn watch(
    mpi: &Mpi,
    list: *const Handle,
    len: usize,
    reports: Reports,
    statuses: Statuses,
    real: &dyn Fn(Statuses) -> c_int,
) -> c_int {
    // SAFETY: the list has `len` requests.
    let key_at = |index| TransferKey::Request(unsafe { mpi.handle_in(list, index) });
    let ours = |index| mpi.pending.take(key_at(index)).map(|posted| (index, key_at(index), posted));
    let watched: Vec<_> = guard::isolated(|| (0..len).filter_map(ours).collect()).unwrap_or_default();
    let Some((_, _, first)) = watched.first() else { return real(statuses) };
    let Some(call) = Call::begin(Layer::MPI_IO, Some(first.transfer.target)) else {
        guard::isolated(|| watched.into_iter().for_each(|(_, _, posted)| posted.count_as_requested()));
        return real(statuses);
    };
    let mut spare = vec![Status::default(); if mpi.ignores(statuses) { len } else { 0 }];
    let statuses = if mpi.ignores(statuses) { spare.as_mut_ptr().cast() } else { statuses };
    let code = real(statuses);
    let ended = call.end();

    guard::isolated(|| {
        // The transfers share the call's time equally.
        let shares = watched.len() as i64;
        for (share, (index, key, posted)) in (0..).zip(watched) {
            let wait = ended.part(share, share + 1, shares);
            // MPI replaces a completed request by the null one.
            if key_at(index) == key {
                posted.waited(&wait);
                mpi.pending.put(key, posted);
                continue;
            }
            // SAFETY: the request is complete, so its status is set; after a failure of several, with its error.
            let bytes = unsafe {
                let status = reports.place_of(index, len).map(|place| mpi.status_in(statuses, place));
                let is_spared =
                    |&status: &Statuses| !matches!(reports, Reports::One) && mpi.error_in(status) == SUCCESS;
                let succeeded =
                    status.filter(|status| code == SUCCESS || !statuses.is_null() && is_spared(status));
                succeeded.map(|status| mpi.bytes_moved(status, posted.transfer.requested))
            };
            posted.complete(&wait, bytes);
        }
    });
    code
}

/// # Safety
/// The arguments must be those of `real`.
unsafe fn end_split(file: Handle, status: Statuses, real: &dyn Fn(Statuses) -> c_int) -> c_int {
    let Some((mpi, target)) = Mpi::with_file(file) else { return real(status) };
    let mut spare = Status::default();
    let status = mpi.status_or(status, &mut spare);
    let real = || real(status);
    library_layer::timed(Layer::MPI_IO, Some(target), real, |code, wait| {
        let Some(posted) = mpi.pending.take(TransferKey::Split(file)) else { return };
        // SAFETY: the call succeeded.
        let bytes = (code == SUCCESS).then(|| unsafe { mpi.bytes_moved(status, posted.transfer.requested) });
        posted.complete(&wait, bytes);
    })
}

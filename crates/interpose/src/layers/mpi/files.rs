//! The calls on an MPI file that move no data.

use std::ffi::{c_char, c_int};

use iotrace_counters::{Counter, Layer};

use super::api::{Mpi, SUCCESS};
use super::handle::Handle;
use super::open_files::OpenFile;
use super::view::View;
use super::wrap_mpi;
use crate::layers::library_layer::{self, CallEntry, Target};
use crate::sys::{c_string, guard};

wrap_mpi! {
    "File_open", (comm: Handle, name: *const c_char, mode: c_int, info: Handle, file: *mut Handle)
        => |real| open(comm, c_string(name), mode, info, file, &|| real(comm, name, mode, info, file));
    "File_close", (file: *mut Handle) => |real| close(file, &|| real(file));
    "File_delete", (name: *const c_char, info: Handle) => |real| delete(c_string(name), &|| real(name, info));
    "File_sync", (file: Handle)
        => |real| on_file(file, Counter::FAILED_SYNCS, &|| real(file), &|_, _, entry| entry.sync_as(Counter::SYNCS));
    "File_set_size", (file: Handle, size: i64) => |real| metadata(file, Counter::RESIZES, &|| real(file, size));
    "File_preallocate", (file: Handle, size: i64) => |real| metadata(file, Counter::ALLOCATES, &|| real(file, size));
    "File_seek", (file: Handle, by: i64, from: c_int) => |real| metadata(file, Counter::SEEKS, &|| real(file, by, from));
    "File_seek_shared", (file: Handle, by: i64, from: c_int)
        => |real| metadata(file, Counter::SEEKS, &|| real(file, by, from));
    "File_set_info", (file: Handle, info: Handle)
        => |real| on_file(file, Counter::FAILED_OTHERS, &|| real(file, info), &|mpi, target, entry| {
            entry.meta();
            mpi.note_hints(target, info);
        });
    "File_set_view", (file: Handle, at: i64, unit: Handle, layout: Handle, encoding: *const c_char, info: Handle)
        => |real| {
            let real = || real(file, at, unit, layout, encoding, info);
            on_file(file, Counter::FAILED_OTHERS, &real, &|mpi, target, entry| {
                entry.meta_as(Counter::VIEWS);
                entry.count(Counter::HINTS, mpi.note_hints(target, info).into());
                mpi.datatype(layout).and_then(|layout| layout.combiner).inspect(|&kind| entry.count(kind, 1));
                let view = c_string(encoding).filter(|&name| name == b"native").and_then(|_| mpi.view(at, unit, layout));
                mpi.files.insert(file, OpenFile { target, view });
            })
        };
}

fn named(name: Option<&[u8]>) -> Option<Target> {
    let name = name?;
    guard::isolated(|| {
        library_layer::file(Some(library_layer::without_file_system(name)).filter(|path| !path.is_empty())?)
    })?
}

/// # Safety
/// The arguments must be those of `real`.
unsafe fn open(
    comm: Handle,
    name: Option<&[u8]>,
    mode: c_int,
    info: Handle,
    file: *const Handle,
    real: &dyn Fn() -> c_int,
) -> c_int {
    let Some(mpi) = Mpi::get() else { return real() };
    library_layer::timed(Layer::MPI_IO, named(name), real, |code, ended| {
        // Anew, since only the file that was made tells what a prefix meant.
        let Some(target) = named(name) else { return };
        if code != SUCCESS {
            return ended.record(target, |entry| entry.failed(Counter::FAILED_OPENS));
        }
        // SAFETY: MPI has accepted the arguments, and set the file's handle.
        let (ranks, hinted, file) = unsafe { (mpi.size_of(comm), mpi.note_hints(target, info), file.read()) };
        mpi.files.insert(file, OpenFile { target, view: Some(View::BYTES) });
        ended.record(target, |entry| {
            entry.open();
            entry.count(if ranks == Some(1) { Counter::INDEP_OPENS } else { Counter::COLL_OPENS }, 1);
            entry.count(Counter::MODE, mode.into());
            entry.count(Counter::HINTS, hinted.into());
        });
    })
}

/// # Safety
/// `file` must be the argument of `real`.
unsafe fn close(file: *const Handle, real: &dyn Fn() -> c_int) -> c_int {
    let Some(mpi) = Mpi::get().filter(|_| !file.is_null()) else { return real() };
    // SAFETY: MPI is about to read it too.
    let handle = unsafe { file.read() };
    guard::isolated(|| {
        // SAFETY: the file is one that we saw opened.
        mpi.files.get(handle).map(|open| unsafe { mpi.note_hints_in_effect(open.target, handle) })
    });
    let real = || {
        // First, since another thread may be given the same handle as soon as it is free.
        let open = mpi.files.remove(handle);
        let code = real();
        // SAFETY: as above.
        let is_still_open = unsafe { file.read() } == handle;
        open.filter(|_| is_still_open).inspect(|&open| mpi.files.insert(handle, open));
        code
    };
    on_file(handle, Counter::FAILED_OTHERS, &real, &|_, _, entry| entry.close())
}

fn delete(name: Option<&[u8]>, real: &dyn Fn() -> c_int) -> c_int {
    let Some(target) = Mpi::get().and_then(|_| named(name)) else { return real() };
    on_target(target, Counter::FAILED_OTHERS, real, &|entry| entry.meta_as(Counter::UNLINKS))
}

fn metadata(file: Handle, kind: Counter, real: &dyn Fn() -> c_int) -> c_int {
    on_file(file, Counter::FAILED_OTHERS, real, &|_, _, entry| entry.meta_as(kind))
}

/// `describe` runs only if the call succeeded.
fn on_file(
    file: Handle,
    failure: Counter,
    real: &dyn Fn() -> c_int,
    describe: &dyn Fn(&Mpi, Target, CallEntry),
) -> c_int {
    let Some((mpi, target)) = Mpi::with_file(file) else { return real() };
    on_target(target, failure, real, &|entry| describe(mpi, target, entry))
}

fn on_target(
    target: Target,
    failure: Counter,
    real: &dyn Fn() -> c_int,
    describe: &dyn Fn(CallEntry),
) -> c_int {
    library_layer::timed(Layer::MPI_IO, Some(target), real, |code, ended| {
        ended.record(target, |entry| if code == SUCCESS { describe(entry) } else { entry.failed(failure) });
    })
}

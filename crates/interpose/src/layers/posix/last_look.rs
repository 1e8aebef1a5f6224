//! What is asked about a file only once it has moved data, just before its descriptor is closed.

use std::ffi::c_int;
use std::sync::atomic::Ordering::Relaxed;

use iotrace_counters::Layer;
use iotrace_live::state::{File, FileFlag, Moved};
use iotrace_live::{Keep, lustre};
use iotrace_logfmt::Striping;

use super::mappings;
use crate::process::{Descriptor, counting, current, fd_table, names, nesting};
use crate::sys::{borrow_fd, own_stack};

/// Less than one stripe of the usual size is not slowed by its layout.
const LEAST_STRIPED_BYTES: i64 = 1 << 20;
/// `XATTR_SIZE_MAX`.
const MAX_LAYOUT_LEN: usize = 64 << 10;

#[inline]
pub(super) fn before_close(file: &'static File, layer: Layer, fd: c_int) {
    let lacks_layout = file.has(FileFlag::OnLustre) && !file.has(FileFlag::LayoutKnown);
    // A fresh child has moved no data.
    if (lacks_layout || !file.has(FileFlag::LinksKnown)) && counting::in_fresh_child().is_none() {
        counting::with_slot(|slot| {
            let moved = slot.entry(file, layer).moved();
            if moved.bytes > 0 && !file.has(FileFlag::LinksKnown) {
                names::note_links(slot, file, fd);
            }
            if lacks_layout {
                note_layout(file, fd, moved);
            }
        });
    }
}

/// The kernel is about to unmap and close them all.
pub(crate) fn before_end() {
    mappings::count_last_faults();
    fd_table::open_files().for_each(|(fd, descriptor, file)| before_unseen_close(fd, descriptor, file));
}

/// For a descriptor that goes without a call of `close` or `fclose`.
pub(super) fn before_unseen_close(fd: c_int, descriptor: &Descriptor, file: &'static File) {
    let has_stream = descriptor.stream.file.load(Relaxed) != 0;
    before_close(file, if has_stream { Layer::STDIO } else { Layer::POSIX }, fd);
}

/// Each question is a request to a server. So of the ranks that may share a file, only the first asks. And it asks
/// late, since a progressive layout grows with the file.
#[cold]
fn note_layout(file: &File, fd: c_int, moved: Moved) -> Option<()> {
    let recording = current::recording()?;
    let (rank, is_large) = (recording.identity().rank, moved.bytes >= LEAST_STRIPED_BYTES);
    // Under MPI-IO, other ranks may have moved all the data.
    let asks = if rank == 0 {
        is_large || nesting::current().in_mpi_io()
    } else {
        is_large && moved.written >= moved.end
    };
    asks.then(|| file.set(FileFlag::LayoutKnown))?;
    own_stack::run_small(|| {
        let mut attribute = Vec::with_capacity(MAX_LAYOUT_LEN);
        rustix::fs::fgetxattr(borrow_fd(fd), c"lustre.lov", rustix::buffer::spare_capacity(&mut attribute))
            .ok()?;
        let (name, components) = (file.name().into(), lustre::components(&attribute)?);
        Striping { id: file.id(), rank: rank.into(), name, components }
            .keep_in(&recording.state)
            .then_some(())
    })?
}

//! From a descriptor to its file. One that we did not see opened is named by the kernel on first use.

use std::ffi::c_int;
use std::sync::atomic::Ordering::Release;

use rustix::fs::{OFlags, fcntl_getfl};

use super::file_system::learn_file_system;
use super::intern::{UNNAMED, intern};
use super::kernel_names::kernel_name;
use crate::process::counted_as::CountedAs;
use crate::process::descriptor::{Descriptor, InitialOffset};
use crate::process::thread::Slot;
use crate::process::{counting, facts, fd_table};
use crate::sys::{borrow_fd, cold_call};

/// `None` if `fd` is not open, or nothing is traced.
#[inline(always)]
pub(crate) fn lookup(fd: c_int) -> Option<(&'static Descriptor, CountedAs)> {
    // With `or_else`, the usual answer would pass through memory too.
    Some(match fd_table::known(fd) {
        Some(known) => known,
        None => cold_call(|| counting::with_slot(|slot| lookup_with(slot, fd))?)?,
    })
}

/// As [`lookup`], for a caller that is counting already.
pub(crate) fn lookup_with(slot: &Slot, fd: c_int) -> Option<(&'static Descriptor, CountedAs)> {
    fd_table::known(fd).or_else(|| {
        let counted_as = of_descriptor(slot, fd)?;
        let descriptor = fd_table::entry(fd).unwrap_or_else(|| {
            slot.spare_descriptor.clear();
            slot.spare_descriptor
        });
        if let CountedAs::File(file) = counted_as {
            learn_file_system(slot, file, fd);
            descriptor.position.start(InitialOffset::inherited(fd));
        }
        descriptor.counted_as.store_if_none(counted_as, Release);
        Some((descriptor, counted_as))
    })
}

/// The file that the kernel says `fd` is open on; `None` if it is not open.
pub(crate) fn of_descriptor(slot: &Slot, fd: c_int) -> Option<CountedAs> {
    let counted_as = slot.buffers.with_name(|name| {
        kernel_name(fd, name)?;
        if name == b"anon_inode:[io_uring]" {
            facts::IO_URING.note();
        }
        let in_memory = [&b"/memfd:"[..], b"/SYSV"].iter().any(|start| name.starts_with(start));
        let is_written = || fcntl_getfl(borrow_fd(fd)).is_ok_and(|flags| flags.intersects(OFlags::RWMODE));
        Some(if name.starts_with(b"/") && !in_memory { intern(slot, name, is_written) } else { UNNAMED })
    });
    // Without `/proc`, nothing has a name.
    counted_as.or_else(|| rustix::io::fcntl_getfd(borrow_fd(fd)).is_ok().then_some(UNNAMED))
}

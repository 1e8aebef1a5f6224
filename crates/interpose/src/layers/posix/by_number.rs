//! The I/O calls that a program makes by number, through libc's `syscall`.
//!
//! Those that close descriptors matter most: one that we missed would leave its number charged to the old file.

use std::ffi::{c_int, c_long};

use iotrace_counters::Direction::{Read, Write};
use iotrace_counters::{Counter, Layer};
use iotrace_live::state::Entry;

use super::call::{Effect, PathAt, on_descriptor, on_path_with};
use super::data::{Offset, seek, transfer};
use super::{asynchronous, copy, open};
use crate::process::names;

const STAT: Effect = Effect::Look(Counter::STATS);

fn count_by_number(entry: Entry) {
    entry.count(Counter::STATS_BY_NUMBER, 1);
}

/// # Safety
/// `real` makes that call with those arguments.
#[inline(always)]
pub(crate) unsafe fn by_number(number: c_long, arguments: [usize; 6], real: &dyn Fn() -> c_long) -> c_long {
    let [a, b, c, d, ..] = arguments;
    let (fd, sized) = (a as c_int, || real() as isize);
    let transfer = |direction, offset| transfer(fd, direction, offset, || b, sized) as c_long;
    // SAFETY: as the caller promises; each argument is used as the wrapper of the same call uses it.
    unsafe {
        match number {
            libc::SYS_read => transfer(Read, Offset::Current),
            libc::SYS_write => transfer(Write, Offset::Current),
            libc::SYS_pread64 => transfer(Read, Offset::At(d as i64)),
            libc::SYS_pwrite64 => transfer(Write, Offset::At(d as i64)),
            libc::SYS_lseek => seek(fd, real),
            libc::SYS_copy_file_range => {
                copy::copy(fd, c as c_int, sized, |bytes| [b, d].map(|end| copy::ended_at(end as _, bytes)))
                    as c_long
            }
            libc::SYS_openat => open::open_path(PathAt(fd, b as _), c as c_int, d as _, real),
            libc::SYS_statx | libc::SYS_newfstatat => {
                on_path_with(PathAt(fd, b as _), STAT, real, count_by_number)
            }
            #[cfg(target_arch = "x86_64")]
            libc::SYS_stat | libc::SYS_lstat => {
                on_path_with(PathAt::cwd(a as _), STAT, real, count_by_number)
            }
            libc::SYS_getdents64 => on_descriptor(fd, Effect::List(Counter::READDIRS), real),
            libc::SYS_close => open::closing(fd, Layer::POSIX, real),
            libc::SYS_close_range => open::closing_range(a as _, b as _, c as _, real),
            libc::SYS_dup | libc::SYS_dup3 => open::duplicate(fd, real),
            libc::SYS_chdir | libc::SYS_fchdir => names::changing_directory(real),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_open => open::open_path(PathAt::cwd(a as _), b as c_int, c as _, real),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_dup2 if a as c_int != b as c_int => open::duplicate(fd, real),
            _ => asynchronous::by_number(number, arguments, real),
        }
    }
}

//! The kernel's own count of a process's I/O, against which a log shows how much went unseen.
#![allow(unsafe_code)]

use iotrace_counters::NANOS_PER_SECOND;
use iotrace_live::system::kernel_count;
use iotrace_logfmt::{Resources, Traffic};

/// Since the process was forked.
pub(crate) fn resources() -> Resources {
    const BLOCK_BYTES: i64 = 512;
    // SAFETY: zeroes are a valid `rusage`, and the call fills it in. It can't fail, and so leaves `errno` alone.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    let nanos = |time: libc::timeval| time.tv_sec * NANOS_PER_SECOND + time.tv_usec * 1000;
    Resources {
        cpu_nanos: nanos(usage.ru_utime) + nanos(usage.ru_stime),
        major_faults: usage.ru_majflt,
        storage_bytes_read: usage.ru_inblock * BLOCK_BYTES,
        storage_bytes_written: usage.ru_oublock * BLOCK_BYTES,
    }
}

pub(crate) fn resources_since(start: Resources) -> Resources {
    let now = resources();
    Resources {
        cpu_nanos: now.cpu_nanos - start.cpu_nanos,
        major_faults: now.major_faults - start.major_faults,
        storage_bytes_read: now.storage_bytes_read - start.storage_bytes_read,
        storage_bytes_written: now.storage_bytes_written - start.storage_bytes_written,
    }
}

/// The kernel adds the I/O of finished children to their parent's count, but not to a thread's. So for a process
/// that `has_children`, the calling thread's count has to serve, as a lower bound.
pub(crate) fn so_far(has_children: bool) -> Option<Traffic> {
    kernel_count(if has_children { c"/proc/thread-self/io" } else { c"/proc/self/io" })
}

pub(crate) fn since(start: Traffic, has_children: bool) -> Option<Traffic> {
    let now = so_far(has_children)?;
    let grown = |count: fn(&Traffic) -> i64| (count(&now) - count(&start)).max(0);
    Some(Traffic {
        opens: 0,
        reads: grown(|traffic| traffic.reads),
        writes: grown(|traffic| traffic.writes),
        bytes_read: grown(|traffic| traffic.bytes_read),
        bytes_written: grown(|traffic| traffic.bytes_written),
    })
}

//! The kernel's own count of a process's I/O, against which a log shows how much went unseen.

use iotrace_live::system::read_start;
use iotrace_logfmt::Traffic;

/// The kernel adds the I/O of finished children to their parent's count, but not to a thread's. So for a process
/// that `has_children`, the calling thread's count has to serve, as a lower bound.
pub(crate) fn so_far(has_children: bool) -> Option<Traffic> {
    let mut buffer = [0; 256];
    let text =
        read_start(if has_children { c"/proc/thread-self/io" } else { c"/proc/self/io" }, &mut buffer)?;
    let mut numbers = str::from_utf8(text).ok()?.lines().map(|line| line.split_once(": ")?.1.parse().ok());
    let [bytes_read, bytes_written, reads, writes] = [(); 4].map(|()| numbers.next().flatten());
    Some(Traffic {
        opens: 0,
        reads: reads?,
        writes: writes?,
        bytes_read: bytes_read?,
        bytes_written: bytes_written?,
    })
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

//! The two directions that data moves in, and the counters that each has.

use super::{Counter, Family};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Direction {
    Read = 0,
    Write = 1,
}

macro_rules! by_direction {
    ($($method:ident -> $type:ident: $read:ident, $write:ident;)*) => {
        impl Direction {
            $(#[inline]
            pub const fn $method(self) -> $type {
                self.pick(Counter::$read, Counter::$write)
            })*
        }
    };
}

by_direction! {
    calls -> Counter: READS, WRITES;
    bytes -> Counter: BYTES_READ, BYTES_WRITTEN;
    time -> Counter: F_READ_TIME, F_WRITE_TIME;
    start -> Counter: F_READ_START_TIMESTAMP, F_WRITE_START_TIMESTAMP;
    end -> Counter: F_READ_END_TIMESTAMP, F_WRITE_END_TIMESTAMP;
    max_time -> Counter: F_MAX_READ_TIME, F_MAX_WRITE_TIME;
    max_time_size -> Counter: MAX_READ_TIME_SIZE, MAX_WRITE_TIME_SIZE;
    max_byte -> Counter: MAX_BYTE_READ, MAX_BYTE_WRITTEN;
    consecutive -> Counter: CONSEC_READS, CONSEC_WRITES;
    sequential -> Counter: SEQ_READS, SEQ_WRITES;
    buffered -> Counter: BUFFERED_READS, BUFFERED_WRITES;
    kernel_calls -> Counter: KERNEL_READS, KERNEL_WRITES;
    kernel_time -> Counter: F_KERNEL_READ_TIME, F_KERNEL_WRITE_TIME;
    failed -> Counter: FAILED_READS, FAILED_WRITES;
    nested_calls -> Counter: NESTED_READS, NESTED_WRITES;
    nested_bytes -> Counter: NESTED_BYTES_READ, NESTED_BYTES_WRITTEN;
    inner_calls -> Counter: INNER_READS, INNER_WRITES;
    inner_bytes -> Counter: INNER_BYTES_READ, INNER_BYTES_WRITTEN;
    collective_bytes -> Counter: COLL_BYTES_READ, COLL_BYTES_WRITTEN;
    sizes -> Family: SIZE_READ, SIZE_WRITE;
    latencies -> Family: LATENCY_READ, LATENCY_WRITE;
}

impl Direction {
    pub const BOTH: [Direction; 2] = [Self::Read, Self::Write];

    #[inline]
    pub const fn pick<T: Copy>(self, read: T, write: T) -> T {
        match self {
            Self::Read => read,
            Self::Write => write,
        }
    }
}

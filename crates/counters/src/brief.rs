//! The few facts from which all counters of a lightly used file follow. Most files of a job that has many are such, and
//! a brief takes a third of a record's time to put in a log.

use crate::{Counter, Direction, Layer, Record, Totals, latency_bin, open_flags, size_bin};

/// Buffers are expected at multiples of this.
pub const MEMORY_ALIGNMENT: usize = 8;

/// A file that was looked at through POSIX, and opened, closed and read or written at most once.
///
/// A period is a start and an end in Unix time, or zeroes for never.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Brief {
    pub opens: i64,
    pub closes: i64,
    pub meta_calls: i64,
    pub stats: i64,
    /// With the [flags](open_flags::split).
    pub mode: i64,
    pub file_alignment: i64,
    pub meta_nanos: i64,
    pub open_period: [i64; 2],
    pub close_period: [i64; 2],
    pub access: Option<OnlyAccess>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OnlyAccess {
    pub direction: Direction,
    pub offset: i64,
    pub bytes: i64,
    pub nanos: i64,
    pub period: [i64; 2],
    pub is_unaligned_in_memory: bool,
    pub is_unaligned_in_file: bool,
}

impl Brief {
    /// The most that [`fill`](Self::fill) sets.
    pub const COUNTERS: usize = 29;

    /// Gives its counters to a record that has none.
    pub fn fill(&self, record: &mut Record) {
        let (mode, flags) = open_flags::split(self.mode);
        let count = |is_so: fn(OnlyAccess) -> bool| self.access.is_some_and(is_so).into();
        record.reserve(Self::COUNTERS);
        record.set_all([
            (Counter::OPENS, self.opens),
            (Counter::CLOSES, self.closes),
            (Counter::META_CALLS, self.meta_calls),
            (Counter::F_META_TIME, self.meta_nanos),
            (Counter::F_OPEN_START_TIMESTAMP, self.open_period[0]),
            (Counter::F_OPEN_END_TIMESTAMP, self.open_period[1]),
            (Counter::F_CLOSE_START_TIMESTAMP, self.close_period[0]),
            (Counter::F_CLOSE_END_TIMESTAMP, self.close_period[1]),
            (Counter::MODE, mode),
            (Counter::STATS, self.stats),
            (Counter::MEM_NOT_ALIGNED, count(|access| access.is_unaligned_in_memory)),
            (Counter::MEM_ALIGNMENT, MEMORY_ALIGNMENT as i64),
            (Counter::FILE_NOT_ALIGNED, count(|access| access.is_unaligned_in_file)),
            (Counter::FILE_ALIGNMENT, self.file_alignment),
        ]);
        self.fill_access(record);
        let only_call =
            |calls, [start, end]: [i64; 2]| if calls == 1 { end.saturating_sub(start).max(0) } else { 0 };
        record.set_all([
            (Counter::F_OPEN_TIME, only_call(self.opens, self.open_period)),
            (Counter::F_CLOSE_TIME, only_call(self.closes, self.close_period)),
            (Counter::OPEN_FLAGS, flags),
        ]);
    }

    fn fill_access(&self, record: &mut Record) {
        let Some(OnlyAccess { direction, offset, bytes, nanos, period, .. }) = self.access else { return };
        record.set_all([
            (direction.calls(), 1),
            (direction.bytes(), bytes),
            (direction.time(), nanos),
            (direction.start(), period[0]),
            (direction.end(), period[1]),
            (direction.max_time(), nanos),
            (direction.max_time_size(), bytes),
            (direction.max_byte(), if bytes == 0 { 0 } else { offset.wrapping_add(bytes).max(1) - 1 }),
            (direction.sizes().at(size_bin(bytes)), 1),
            (direction.latencies().at(latency_bin(nanos)), 1),
            (Counter::ACCESS_SIZE.at(0), bytes),
            (Counter::ACCESS_COUNT.at(0), (bytes != 0).into()),
        ]);
    }

    /// What [`Totals::of`] gives for its record.
    #[inline]
    pub fn totals(&self) -> Totals {
        let [[reads, bytes_read, read_nanos], [writes, bytes_written, write_nanos]] =
            Direction::BOTH.map(|direction| match self.access {
                Some(access) if access.direction == direction => [1, access.bytes, access.nanos],
                _ => [0; 3],
            });
        Totals {
            layer: Layer::POSIX,
            reads,
            writes,
            bytes_read,
            bytes_written,
            meta_calls: self.meta_calls,
            read_nanos,
            write_nanos,
            sync_nanos: 0,
            meta_nanos: self.meta_nanos,
            nested_nanos: 0,
        }
    }

    /// When its last open, close, read or write ended.
    #[inline]
    pub fn end(&self) -> i64 {
        self.open_period[1].max(self.close_period[1]).max(self.access.map_or(0, |access| access.period[1]))
    }
}

//! What a call of a library can do to a record.

use iotrace_counters::{Counter, Direction, Tallied};
use iotrace_live::state::{Access, Location, Span};

/// Says what one call did to one file or dataset.
#[derive(Clone, Copy)]
pub(crate) struct CallEntry<'a> {
    pub(super) entry: iotrace_live::state::Entry<'a>,
    /// When the call started and ended, in the ticks that [`count`](Self::count) takes.
    pub(crate) span: Span,
}

impl CallEntry<'_> {
    pub(crate) fn open(self) {
        self.entry.open(self.span);
    }

    /// An open that makes the file, in a layer that counts those apart.
    pub(crate) fn create(self) {
        self.meta_as(Counter::CREATES);
        self.count(Counter::F_OPEN_START_TIMESTAMP, self.span.start);
        self.count(Counter::F_OPEN_END_TIMESTAMP, self.span.end);
    }

    pub(crate) fn close(self) {
        self.entry.close(self.span);
    }

    pub(crate) fn meta(self) {
        self.entry.meta(self.span);
    }

    /// A metadata call that `calls` counts.
    pub(crate) fn meta_as(self, calls: Counter) {
        self.meta();
        self.count(calls, 1);
    }

    /// The call that lays a NetCDF or PnetCDF file out, for the first time or `again`.
    pub(crate) fn leave_define_mode(self, again: bool) {
        self.meta();
        self.count(if again { Counter::F_REDEF_TIME } else { Counter::F_ENDDEF_TIME }, self.span.ticks());
    }

    /// A sync or flush that `calls` counts.
    pub(crate) fn sync_as(self, calls: Counter) {
        self.entry.sync(self.span);
        self.count(calls, 1);
    }

    /// `kind` is one of the `FAILED_` counters.
    pub(crate) fn failed(self, kind: Counter) {
        self.entry.failed(kind, self.span);
    }

    /// Time spent on data that another call is counted for.
    pub(crate) fn wait(self, direction: Direction) {
        self.entry.wait(direction, self.span);
    }

    #[inline]
    pub(crate) fn data(self, direction: Direction, bytes: i64) {
        self.data_at(direction, bytes, None);
    }

    /// The byte `offset` goes to the trace alone.
    pub(crate) fn data_at(self, direction: Direction, bytes: i64, offset: Option<i64>) {
        let location = offset.map(|offset| Location { offset, buffer: 0 });
        self.entry.data(Access { direction, bytes, span: Some(self.span), location });
    }

    #[inline]
    pub(crate) fn shaped(self, direction: Direction, bytes: i64, shape: &[i64; Tallied::SHAPE_LEN]) {
        self.data(direction, bytes);
        self.entry.shape(bytes, shape);
    }

    /// Merges `value` into a counter by its rule.
    #[inline]
    pub(crate) fn count(self, counter: Counter, value: i64) {
        self.entry.count(counter, value);
    }

    /// Whether the call goes into a per-call trace.
    #[inline(always)]
    pub(crate) fn is_traced(self) -> bool {
        self.entry.is_traced()
    }
}

//! Where in a file an explicit offset lies. MPI must not be asked, so this is known only for simple views.

use super::datatype::Datatype;

/// A view without gaps, of data as it is in memory.
#[derive(Clone, Copy)]
pub(super) struct View {
    start: i64,
    /// The bytes that offsets count in.
    unit: i64,
}

impl View {
    /// The view of a file that was just opened.
    pub(super) const BYTES: Self = Self { start: 0, unit: 1 };

    /// `None` unless it is that simple. The file type `layout` has its data in `span` bytes from `first_byte` on.
    pub(super) fn new(
        start: i64,
        unit: Datatype,
        layout: Datatype,
        [first_byte, span]: [i64; 2],
    ) -> Option<Self> {
        let is_dense = layout.size > 0 && layout.size == layout.extent && layout.size == span;
        // A negative start stands for the shared file pointer.
        (is_dense && start >= 0).then_some(Self { start: start.checked_add(first_byte)?, unit: unit.size })
    }

    #[inline]
    pub(super) fn byte_at(self, offset: i64) -> Option<i64> {
        offset.checked_mul(self.unit)?.checked_add(self.start)
    }
}

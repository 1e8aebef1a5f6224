//! MPI's handles, whose width differs between its binary interfaces.

/// A communicator, datatype, file or the like. As an argument it fills a register, whatever its true width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub(crate) struct Handle(pub(crate) usize);

impl Handle {
    /// A number below `rows`, which is a power of two.
    #[inline(always)]
    pub(crate) fn hash(self, rows: usize) -> usize {
        self.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (usize::BITS - rows.ilog2())
    }
}

//! The I/O interfaces that are counted, and the two directions that data moves in.

use serde::{Deserialize, Serialize};

use super::{Counter, Family};

/// One of Darshan's modules. The numbers are stored in logs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Layer {
    Posix = 0,
    MpiIo = 1,
    H5f = 2,
    H5d = 3,
    PnetcdfFile = 4,
    PnetcdfVar = 5,
    Stdio = 6,
}

impl Layer {
    /// In the order in which darshan-parser prints them.
    pub const ALL: [Layer; 7] =
        [Self::Posix, Self::MpiIo, Self::H5f, Self::H5d, Self::PnetcdfFile, Self::PnetcdfVar, Self::Stdio];

    #[inline]
    pub fn from_number(number: u8) -> Option<Self> {
        Self::ALL.get(usize::from(number)).copied()
    }

    /// Darshan's name for the module.
    pub fn module(self) -> &'static str {
        ["POSIX", "MPI-IO", "H5F", "H5D", "PNETCDF_FILE", "PNETCDF_VAR", "STDIO"][self as usize]
    }

    /// Whether calls go to the kernel, not to another layer. Only these layers' bytes add up to a job's.
    #[inline]
    pub fn is_lowest(self) -> bool {
        matches!(self, Self::Posix | Self::Stdio)
    }

    /// Whether the time of syncs is part of the write time, as in Darshan. Elsewhere it is part of the metadata time.
    pub fn syncs_are_writes(self) -> bool {
        matches!(self, Self::Posix | Self::Stdio | Self::MpiIo)
    }
}

/// A set of layers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layers(u16);

impl Layers {
    pub(super) const fn of(layers: &[Layer]) -> Self {
        let (mut set, mut rest) = (Self(0), layers);
        while let [first, others @ ..] = rest {
            (set, rest) = (set.with(*first), others);
        }
        set
    }

    pub const fn with(self, layer: Layer) -> Self {
        Self(self.0 | 1 << layer as u16)
    }

    pub const fn contains(self, layer: Layer) -> bool {
        self.0 & 1 << layer as u16 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Layer> {
        Layer::ALL.into_iter().filter(move |&layer| self.contains(layer))
    }
}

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

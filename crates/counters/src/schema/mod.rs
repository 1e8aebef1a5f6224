//! The schema. Each counter is declared once, in [`table`]; storage, merging, the log's own description,
//! printed columns and the reference page all follow from that row.

mod bins;
mod columns;
mod darshan_order;
mod direction;
mod layer;
mod layer_table;
mod table;

use serde::{Deserialize, Serialize};

pub use bins::{LATENCY_EDGES, SIZE_EDGES, latency_bin, size_bin};
pub use columns::Column;
pub use direction::Direction;
pub use layer::{Layer, LayerDefinition, Layers, RecordsOf};

/// A counter, by the number under which it is stored. Numbers are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Counter(pub u16);

/// Counters with adjacent numbers and one meaning, such as the bins of a histogram.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Family {
    first: u16,
    len: u16,
}

impl Family {
    #[inline]
    pub const fn first(self) -> Counter {
        Counter(self.first)
    }

    /// # Panics
    /// If the family has no such member.
    #[inline]
    pub const fn at(self, index: usize) -> Counter {
        assert!(index < self.len as usize);
        Counter(self.first + index as u16)
    }

    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Counter> + ExactSizeIterator {
        (self.first..self.first + self.len).map(Counter)
    }
}

/// What a counter's 64 bits stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Count,
    Bytes,
    /// A duration. Printed in seconds.
    Nanos,
    /// Unix time in nanoseconds, or 0 for never. Printed in seconds since the run started.
    Timestamp,
    /// A rank, a mode, a dimension or a set of flags.
    Number,
    /// A record's id: unsigned.
    Id,
    /// The bits of an `f64`.
    Float,
}

/// How two values of a counter combine. A value of 0 always yields to the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Merge {
    Sum,
    Max,
    Min,
    Or,
    /// Follows the record with the longer slowest call.
    Slowest,
    /// Part of a list of the four most frequent values.
    Top,
    /// Part of the comparison of ranks.
    Ranks,
}

/// The layers that have a counter, apart from those that [borrow](LayerDefinition::borrowed) it.
#[derive(Debug)]
enum InLayers {
    All,
    /// Those that count reads and writes.
    Data,
    Lowest,
    Upper,
    /// The upper ones that count reads and writes.
    UpperData,
    Arrays,
    Only(&'static [Layer]),
}

/// One row of the schema.
#[derive(Debug)]
pub struct Definition {
    pub members: Family,
    /// Without the layer's prefix. For a family, `{a,b}` and `<…>` stand for its members' names.
    pub pattern: &'static str,
    pub unit: Unit,
    pub merge: Merge,
    layers: InLayers,
    pub doc: &'static str,
}

impl Definition {
    pub const ALL: &[Definition] = &table::DEFINITIONS;

    pub fn is_in(&self, layer: Layer) -> bool {
        let counts_data = layer.definition().records != RecordsOf::Containers;
        let suits = match self.layers {
            InLayers::All => true,
            InLayers::Data => counts_data,
            InLayers::Lowest => layer.is_lowest(),
            InLayers::Upper => !layer.is_lowest(),
            InLayers::UpperData => counts_data && !layer.is_lowest(),
            InLayers::Arrays => layer.has_members(),
            InLayers::Only(layers) => layers.contains(&layer),
        };
        suits || layer.definition().borrowed.contains(&self.members.first())
    }
}

/// Every counter's number is below this.
const LIMIT: usize = 512;
const UNUSED: u8 = u8::MAX;

static ROW_BY_NUMBER: [u8; LIMIT] = {
    assert!(Definition::ALL.len() < UNUSED as usize);
    let (mut rows, mut row) = ([UNUSED; LIMIT], 0);
    while row < Definition::ALL.len() {
        let Family { first, len } = Definition::ALL[row].members;
        let mut number = first as usize;
        while number < (first + len) as usize {
            assert!(rows[number] == UNUSED, "two counters share a number");
            rows[number] = row as u8;
            number += 1;
        }
        row += 1;
    }
    rows
};

impl Counter {
    /// Lets a list of names mix counters and [families](Family::first).
    const fn first(self) -> Self {
        self
    }

    /// `None` for a counter that a later version of iotrace wrote.
    #[inline]
    pub fn definition(self) -> Option<&'static Definition> {
        Definition::ALL.get(usize::from(*ROW_BY_NUMBER.get(usize::from(self.0))?))
    }

    #[inline]
    pub fn unit(self) -> Option<Unit> {
        self.definition().map(|definition| definition.unit)
    }
}

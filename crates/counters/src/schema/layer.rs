//! The I/O interfaces that are counted: those of [`layer_table`], and those that a later version's log describes.

use std::fmt;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::{Counter, layer_table};

/// A layer, by the number under which it is stored. Numbers are never reused, so each means one layer in all logs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub struct Layer(pub(super) u8);

/// What a layer's records are of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordsOf {
    /// Files that are read and written as bytes.
    Files,
    /// Files that the library lays out itself. Its other layer counts their data.
    Containers,
    /// The arrays in such files, with the library's word for them.
    Members(&'static str),
}

/// One row of the table of layers.
#[derive(Debug)]
pub struct LayerDefinition {
    pub module: &'static str,
    pub library: &'static str,
    pub level: u8,
    pub records: RecordsOf,
    /// The first of each family of counters that it has although the family's own row does not say so.
    pub borrowed: &'static [Counter],
}

/// By number: the layers that logs have described.
static LEARNED: [OnceLock<LayerDefinition>; Layer::LIMIT] = [const { OnceLock::new() }; _];

impl Layer {
    /// Every layer's number, and every level, is below this.
    pub const LIMIT: usize = u64::BITS as usize;

    /// The built-in layers, then those of the logs that were read so far.
    pub fn all() -> impl Iterator<Item = Layer> + Clone {
        let layers = (0..Self::LIMIT as u8).map(Self);
        layers.filter(|layer| layer.is_built_in() || LEARNED[layer.index()].get().is_some())
    }

    #[inline]
    pub const fn number(self) -> u8 {
        self.0
    }

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub fn is_built_in(self) -> bool {
        self.index() < Self::BUILT_IN.len()
    }

    /// Takes a log's word for a layer, unless it is known already.
    pub fn learn(self, definition: impl FnOnce() -> LayerDefinition) {
        if !self.is_built_in() {
            LEARNED[self.index()].get_or_init(definition);
        }
    }

    #[inline]
    pub fn definition(self) -> &'static LayerDefinition {
        layer_table::DEFINITIONS.get(self.index()).unwrap_or_else(|| self.learned())
    }

    #[cold]
    fn learned(self) -> &'static LayerDefinition {
        LEARNED[self.index()].get_or_init(|| self.unnamed())
    }

    /// Stands in where a log has lost the layer's description.
    pub fn unnamed(self) -> LayerDefinition {
        let name = format!("LAYER{}", self.0).leak();
        LayerDefinition { module: name, library: name, level: 1, records: RecordsOf::Files, borrowed: &[] }
    }

    /// Its name in `parse` and the exports. Where Darshan has the layer, it is Darshan's.
    pub fn module(self) -> &'static str {
        self.definition().module
    }

    pub fn library(self) -> &'static str {
        self.definition().library
    }

    /// How far it is from the kernel. A library's level is above those of all that it calls.
    #[inline]
    pub fn level(self) -> u8 {
        self.definition().level
    }

    /// Whether calls go to the kernel, not to another layer. Only these layers' bytes add up to a job's.
    #[inline]
    pub fn is_lowest(self) -> bool {
        self.level() == 0
    }

    /// Whether its records are of datasets or variables, not of files.
    #[inline]
    pub fn has_members(self) -> bool {
        matches!(self.definition().records, RecordsOf::Members(_))
    }

    /// Whether its library lays files out itself, and keeps datasets or variables in them.
    #[inline]
    pub fn is_of_format_library(self) -> bool {
        !matches!(self.definition().records, RecordsOf::Files)
    }

    /// Whether the time of syncs is part of the write time, as in Darshan. Elsewhere it is part of the metadata time.
    #[inline]
    pub fn syncs_are_writes(self) -> bool {
        !self.is_of_format_library()
    }

    pub fn has(self, counter: Counter) -> bool {
        counter.definition().is_some_and(|definition| definition.is_in(self))
    }
}

impl TryFrom<u8> for Layer {
    type Error = &'static str;

    #[inline]
    fn try_from(number: u8) -> Result<Self, Self::Error> {
        (usize::from(number) < Self::LIMIT)
            .then_some(Self(number))
            .ok_or("a layer's number is over the limit")
    }
}

impl fmt::Debug for Layer {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.module())
    }
}

/// A set of layers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layers(u64);

impl Layers {
    #[inline]
    pub const fn with(self, layer: Layer) -> Self {
        Self(self.0 | 1 << layer.0)
    }

    #[inline]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    pub const fn contains(self, layer: Layer) -> bool {
        self.0 & 1 << layer.0 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Layer> {
        (0..u64::BITS - self.0.leading_zeros())
            .map(|number| Layer(number as u8))
            .filter(move |&layer| self.contains(layer))
    }
}

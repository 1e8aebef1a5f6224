//! Which layers and counters a run measured, and the description of them that travels in its log.

use iotrace_counters::{Counter, Definition, Layer, LayerDefinition, Layers};
use serde::{Deserialize, Serialize};

use crate::layer_description::LayerDescription;
use crate::payload;

/// Limits on a stored schema, both far above what this version writes.
const MAX_LEN: usize = 256 << 10;
pub(crate) const MAX_COUNTERS: usize = 4096;

/// A counter that is not in the schema was not measured: it must not be shown as 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schema {
    layers_by_counter: Vec<Layers>,
}

/// A definition as stored. Only its first three fields are read back; the rest serves other readers.
#[derive(Serialize, Deserialize)]
struct Row {
    first: u16,
    len: u8,
    layers: Layers,
    unit: u8,
    merge: u8,
    pattern: std::borrow::Cow<'static, str>,
}

impl Schema {
    /// Every counter that this version has in the given layers.
    pub fn current(layers: impl IntoIterator<Item = Layer>) -> Self {
        let mut schema = Self::default();
        for layer in layers {
            for definition in Definition::ALL.iter().filter(|definition| definition.is_in(layer)) {
                definition.members.iter().for_each(|counter| schema.insert(layer, counter));
            }
        }
        schema
    }

    pub fn insert(&mut self, layer: Layer, counter: Counter) {
        let at = usize::from(counter.0);
        if self.layers_by_counter.len() <= at {
            self.layers_by_counter.resize(at + 1, Layers::default());
        }
        self.layers_by_counter[at] = self.layers_by_counter[at].with(layer);
    }

    pub fn measures(&self, layer: Layer, counter: Counter) -> bool {
        self.layers_of(counter).contains(layer)
    }

    fn layers_of(&self, counter: Counter) -> Layers {
        self.layers_by_counter.get(usize::from(counter.0)).copied().unwrap_or_default()
    }

    pub fn layers(&self) -> Layers {
        self.layers_by_counter.iter().fold(Layers::default(), |all, &layers| all.union(layers))
    }

    pub(crate) fn extend(&mut self, other: &Schema) {
        for (counter, layers) in (0..=u16::MAX).map(Counter).zip(&other.layers_by_counter) {
            layers.iter().for_each(|layer| self.insert(layer, counter));
        }
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        let rows = Definition::ALL.iter().map(|definition| Row {
            first: definition.members.first().0,
            len: definition.members.iter().len() as u8,
            layers: self.layers_of(definition.members.first()),
            unit: definition.unit as u8,
            merge: definition.merge as u8,
            pattern: definition.pattern.into(),
        });
        let mut bytes =
            payload::encode(&rows.filter(|row| row.layers != Layers::default()).collect::<Vec<_>>());
        self.layers().iter().for_each(|layer| payload::append_item(&LayerDescription::of(layer), &mut bytes));
        bytes
    }

    pub(crate) fn decode(bytes: &[u8]) -> Option<Self> {
        let mut schema = Self::default();
        let mut rest = Some(bytes).filter(|bytes| bytes.len() <= MAX_LEN)?;
        let rows: Vec<Row> = payload::take(&mut rest)?;
        (rows.iter().map(|row| usize::from(row.len)).sum::<usize>() <= MAX_COUNTERS).then_some(())?;
        for row in rows {
            let counters = (row.first..row.first.checked_add(row.len.into())?).map(Counter);
            for counter in counters.filter(|counter| counter.definition().is_some()) {
                row.layers.iter().for_each(|layer| schema.insert(layer, counter));
            }
        }
        let descriptions: Vec<LayerDescription> = payload::decode_list(rest)?;
        descriptions.iter().all(LayerDescription::is_valid).then_some(())?;
        schema.learn_layers(&descriptions);
        Some(schema)
    }

    fn learn_layers(&self, descriptions: &[LayerDescription]) {
        for layer in self.layers().iter() {
            layer.learn(|| {
                let families = Definition::ALL.iter().map(|definition| definition.members.first());
                let borrowed = Vec::leak(families.filter(|&first| self.measures(layer, first)).collect());
                match descriptions.iter().find(|description| description.layer == layer) {
                    Some(description) => description.to_definition(borrowed),
                    None => LayerDefinition { borrowed, ..layer.unnamed() },
                }
            });
        }
    }
}

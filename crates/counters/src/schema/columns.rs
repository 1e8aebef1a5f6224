//! The counters of each layer by their full names, in the order in which they are printed.

use std::sync::OnceLock;

use super::bins::{LATENCY_LABELS, SIZE_LABELS};
use super::{Counter, Definition, Layer, darshan_order};

/// A counter as one layer has it.
#[derive(Debug)]
pub struct Column {
    pub counter: Counter,
    /// With the layer's prefix, such as `POSIX_READS`.
    pub name: String,
    pub definition: &'static Definition,
    /// Whether Darshan 3.5 has this counter too.
    pub in_darshan: bool,
}

impl Layer {
    /// Darshan's counters in Darshan's order (integers, floats, a dataset's file id), then our own.
    pub fn columns(self) -> &'static [Column] {
        static COLUMNS: [OnceLock<Vec<Column>>; Layer::LIMIT] = [const { OnceLock::new() }; _];
        COLUMNS[self.index()].get_or_init(|| self.list_columns())
    }

    /// Looks a counter up by its full name.
    pub fn column(self, name: &str) -> Option<&'static Column> {
        self.columns().iter().find(|column| column.name == name)
    }

    /// What the names of this layer's counters start with.
    pub fn prefix(self) -> String {
        format!("{}_", self.module().replace('-', ""))
    }

    fn list_columns(self) -> Vec<Column> {
        let darshan = self.names(&darshan_order::of(self).join(" "));
        let place = |name: &str| darshan.iter().position(|theirs| theirs == name);
        let mut columns = Vec::new();
        for definition in Definition::ALL.iter().filter(|definition| definition.is_in(self)) {
            for (counter, name) in definition.members.iter().zip(self.names(definition.pattern)) {
                columns.push(Column { counter, in_darshan: place(&name).is_some(), name, definition });
            }
        }
        columns.sort_by_cached_key(|column| place(&column.name).unwrap_or(usize::MAX));
        columns
    }

    /// The full names that a blank-separated list of patterns stands for.
    fn names(self, patterns: &str) -> Vec<String> {
        let patterns = patterns
            .replace("<agg>", if self.is_lowest() { "" } else { "AGG_" })
            .replace("<size>", SIZE_LABELS)
            .replace("<latency>", LATENCY_LABELS);
        patterns.split_whitespace().flat_map(|pattern| expand(&(self.prefix() + pattern))).collect()
    }
}

/// Expands `{a,b}` as a shell does.
fn expand(pattern: &str) -> Vec<String> {
    let group = pattern.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
    let Some((head, (choices, tail))) = group else { return vec![pattern.to_owned()] };
    choices.split(',').flat_map(|choice| expand(&format!("{head}{choice}{tail}"))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_family_has_one_name_per_member() {
        for definition in Definition::ALL {
            let names = Layer::POSIX.names(definition.pattern);
            assert_eq!(names.len(), definition.members.iter().len(), "{}", definition.pattern);
        }
    }

    #[test]
    fn every_layer_has_all_of_darshans_counters() {
        // Integers and floats, and for datasets the file's id.
        let sizes = [69 + 17, 51 + 17, 3 + 5, 94 + 17 + 1, 9 + 8, 120 + 17 + 1, 14 + 15];
        for (layer, size) in Layer::BUILT_IN.into_iter().zip(sizes) {
            let ours: Vec<_> =
                layer.columns().iter().filter(|c| c.in_darshan).map(|c| c.name.clone()).collect();
            assert_eq!(ours, layer.names(&darshan_order::of(layer).join(" ")));
            assert_eq!(ours.len(), size, "{layer:?}");
        }
    }
}

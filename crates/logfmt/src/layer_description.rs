//! What a log says of each of its layers, so that a reader can show one that it has never heard of.

use iotrace_counters::{Counter, Layer, LayerDefinition, RecordsOf};
use serde::{Deserialize, Serialize};

const MAX_NAME_LEN: usize = 32;

#[derive(Serialize, Deserialize)]
pub(crate) struct LayerDescription {
    pub(crate) layer: Layer,
    module: String,
    library: String,
    level: u8,
    is_of_format_library: bool,
    /// The library's word for the layer's records, unless those are of files.
    members: Option<String>,
}

impl LayerDescription {
    pub(crate) fn of(layer: Layer) -> Self {
        let members = match layer.definition().records {
            RecordsOf::Members(word) => Some(word.to_owned()),
            RecordsOf::Files | RecordsOf::Containers => None,
        };
        let (module, library) = (layer.module().to_owned(), layer.library().to_owned());
        Self {
            layer,
            module,
            library,
            level: layer.level(),
            is_of_format_library: layer.is_of_format_library(),
            members,
        }
    }

    /// Names go unescaped into keys and headings, so only plain words will do.
    pub(crate) fn is_valid(&self) -> bool {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
        let is_word = |name: &String| (1..=MAX_NAME_LEN).contains(&name.len()) && name.bytes().all(is_plain);
        [&self.module, &self.library].into_iter().chain(&self.members).all(is_word)
            && usize::from(self.level) < Layer::LIMIT
    }

    /// It leaks, so a process asks once for each layer.
    pub(crate) fn to_definition(&self, borrowed: &'static [Counter]) -> LayerDefinition {
        let leaked = |name: &String| &*name.clone().leak();
        let records = match &self.members {
            Some(word) => RecordsOf::Members(leaked(word)),
            None if self.is_of_format_library => RecordsOf::Containers,
            None => RecordsOf::Files,
        };
        let (module, library) = (leaked(&self.module), leaked(&self.library));
        LayerDefinition { module, library, level: self.level, records, borrowed }
    }
}

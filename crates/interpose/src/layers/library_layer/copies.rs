//! Which copy of a library is traced. Two of them hand out the same ids, so only one is called through our wrappers.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use iotrace_counters::Layer;
use iotrace_logfmt::topic;

use crate::process::facts;
use crate::sys::dynlink::{DuplicateLibraries, NewObjects};

pub(crate) struct Copies {
    pub(crate) loaded: DuplicateLibraries,
    layer: Layer,
    /// Relaxed: the loader runs one initialiser at a time.
    is_noted: AtomicBool,
}

impl Copies {
    pub(crate) const fn new(layer: Layer, loaded: DuplicateLibraries) -> Self {
        Self { loaded, layer, is_noted: AtomicBool::new(false) }
    }

    /// Keeps calls that are meant for a later copy away from our wrappers, and says so in the log.
    pub(crate) fn divert(&self, new_objects: &NewObjects) {
        if self.loaded.divert(new_objects) && !self.is_noted.swap(true, Relaxed) {
            let library = self.layer.library();
            let code = format!("second-{}", library.to_ascii_lowercase());
            let sentence = format!(
                "A second {library} library was loaded. What it did is counted in the layers below only."
            );
            facts::note(topic::BLIND_SPOT, code.as_bytes(), sentence.as_bytes());
        }
    }
}

//! The copies of a library in one process. They hand out the same ids, so each needs wrappers of its own.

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

    /// Sends the calls that are meant for a later copy to its wrappers. Where it has none, the log says so.
    pub(crate) fn divert(&self, new_objects: &NewObjects) {
        if self.loaded.divert(new_objects) && !self.is_noted.swap(true, Relaxed) {
            let library = self.layer.library();
            let code = format!("second-{}", library.to_ascii_lowercase());
            let sentence = format!(
                "More copies of {library} were loaded than are traced. What the last did is counted in the layers below only."
            );
            facts::note(topic::BLIND_SPOT, code.as_bytes(), sentence.as_bytes());
        }
    }
}

/// Exports the function `$name` once for each copy of its library. The body gets the copy's number.
macro_rules! export_for_copies {
    ($name:expr, ($($argument:ident: $type:ty),*) -> $result:ty, |$copy:ident| $body:expr) => {
        const _: () = {
            #[allow(clippy::too_many_arguments)]
            unsafe fn body($($argument: $type,)* $copy: usize) -> $result {
                $body
            }
            $crate::layers::library_layer::export_for_copies!(@one 0 $name, ($($argument: $type),*) $result);
            $crate::layers::library_layer::export_for_copies!(@one 1 concat!("iotrace_copy1_", $name), ($($argument: $type),*) $result);
            $crate::layers::library_layer::export_for_copies!(@one 2 concat!("iotrace_copy2_", $name), ($($argument: $type),*) $result);
        };
    };
    (@one $copy:literal $name:expr, ($($argument:ident: $type:ty),*) $result:ty) => {
        const _: () = {
            #[unsafe(export_name = $name)]
            unsafe extern "C-unwind" fn wrapper($($argument: $type),*) -> $result {
                // SAFETY: the program's own arguments.
                unsafe { body($($argument,)* $copy) }
            }
        };
    };
}
pub(crate) use export_for_copies;

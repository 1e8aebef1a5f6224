//! The objects that have been loaded since we last looked.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::elf::{self, Object};

/// While a value of this type exists, the loader has relocated every object, unloads none, and runs no other thread's initialisers.
pub(crate) struct NewObjects {
    /// New objects are at the end of the loader's list, after this many.
    pub(super) known: usize,
}

impl NewObjects {
    /// `None` if nothing has been loaded since the last call.
    ///
    /// # Safety
    /// The loader is running an initialiser on this thread, for as long as the result lives.
    pub(crate) unsafe fn take() -> Option<Self> {
        /// How many objects had ever been loaded. Relaxed: the loader runs one initialiser at a time.
        static EXAMINED: AtomicU64 = AtomicU64::new(0);
        let (mut loaded, mut ever_loaded, examined) = (0_u64, 0, EXAMINED.load(Relaxed));
        elf::find_description(|info| {
            (loaded, ever_loaded) = (loaded + 1, info.dlpi_adds);
            (ever_loaded == examined).then_some(())
        });
        EXAMINED.store(ever_loaded, Relaxed);
        (ever_loaded != examined)
            .then(|| Self { known: loaded.saturating_sub(ever_loaded - examined) as usize })
    }

    pub(crate) fn each(&self, mut visit: impl FnMut(&Object)) {
        elf::first_answer_from::<()>(self.known, |object| {
            visit(object);
            None
        });
    }
}

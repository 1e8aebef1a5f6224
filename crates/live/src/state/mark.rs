//! Guards several words against a jump out of a signal handler, which could leave them half written.

use std::cell::Cell;
use std::sync::atomic::{Ordering::SeqCst, compiler_fence};

/// Runs `change` with `mark` at its default, and then stores the result there. If `change` is cut short, the mark
/// so tells that what it guards is not to be used.
#[inline(always)]
pub fn while_unset<M: Default>(mark: &Cell<M>, change: impl FnOnce() -> M) {
    mark.set(M::default());
    // The fences keep the three steps in order, as a signal handler on this thread sees them.
    compiler_fence(SeqCst);
    let new = change();
    compiler_fence(SeqCst);
    mark.set(new);
}

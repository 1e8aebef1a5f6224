//! Keeps what we know of a process apart from what is true of its children.

use std::sync::atomic::Ordering::Relaxed;

use super::{descriptor, setup, thread};

/// A `vfork` child shares our memory but not our descriptors or working directory, so it must not change what
/// we know of them. Its calls count as its parent's.
#[inline(always)]
pub(crate) fn in_vfork_child() -> bool {
    #[cold]
    fn check_pid() -> bool {
        let is_child = setup::tracing()
            .is_some_and(|setup| setup.fork_local.pid.load(Relaxed) != 0 && !setup.fork_local.is_ours());
        thread::local().set_vforked(is_child);
        is_child
    }
    thread::local().vforked() && check_pid()
}

/// From now on another process may move the offsets of our open files.
pub(crate) fn before_child() {
    descriptor::distrust_positions();
    note_child();
}

/// Runs a child that has ended when `run` returns, and has left no process behind.
pub(crate) fn passing_child<R>(run: impl FnOnce() -> R) -> R {
    note_child();
    descriptor::sharing_positions(run)
}

fn note_child() {
    setup::tracing().inspect(|setup| setup.fork_local.has_children.store(true, Relaxed));
}

/// Forgets the parent's state, on kernels that don't do it for us.
pub(crate) extern "C" fn in_fork_child() {
    // An earlier handler may have done I/O, and so have made the child's own state.
    setup::get().filter(|setup| !setup.fork_local.is_ours()).inspect(|setup| setup.fork_local.clear());
}

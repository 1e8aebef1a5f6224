//! Work that several threads share.

use std::num::NonZero;
use std::thread;

/// Each thread holds a job and perhaps a row group of each table, and a login node may have hundreds of cores.
const MAX_THREADS: usize = 16;

/// Calls `work` once on each thread, and returns all results.
pub(crate) fn on_each<T: Send>(work: impl Fn() -> T + Sync) -> Vec<T> {
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS);
    thread::scope(|scope| {
        // Where the number of threads is limited, fewer will do.
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, &work).ok();
        let others: Vec<_> = (1..threads).filter_map(spawn).collect();
        let joined = others
            .into_iter()
            .map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        [work()].into_iter().chain(joined).collect()
    })
}

//! What another library's handles stand for. Never for the POSIX and stdio paths: it locks and allocates.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};

/// The lock is held for an instant. Who waits this long has interrupted its holder with a signal, or is the
/// child of a fork that left the holder behind.
const PATIENCE: Duration = Duration::from_secs(5);

pub(crate) struct Handles<K, V> {
    map: Mutex<BTreeMap<K, V>>,
    /// Relaxed: only a hint not to wait again.
    stuck: AtomicBool,
}

impl<K, V> Default for Handles<K, V> {
    fn default() -> Self {
        Self { map: Mutex::default(), stuck: AtomicBool::new(false) }
    }
}

impl<K: Ord + Copy, V: Clone> Handles<K, V> {
    #[inline]
    pub(crate) fn get(&self, handle: K) -> Option<V> {
        self.lock()?.get(&handle).cloned()
    }

    pub(crate) fn insert(&self, handle: K, value: V) {
        self.lock().and_then(|mut map| map.insert(handle, value));
    }

    pub(crate) fn remove(&self, handle: K) -> Option<V> {
        self.lock()?.remove(&handle)
    }

    /// By rising handle.
    pub(crate) fn matching(&self, wanted: impl Fn(&V) -> bool) -> Vec<(K, V)> {
        let Some(map) = self.lock() else { return Vec::new() };
        map.iter()
            .filter(|(_, value)| wanted(value))
            .map(|(&handle, value)| (handle, value.clone()))
            .collect()
    }

    #[inline]
    fn lock(&self) -> Option<MutexGuard<'_, BTreeMap<K, V>>> {
        self.map.try_lock().or_else(|| self.wait())
    }

    #[cold]
    fn wait(&self) -> Option<MutexGuard<'_, BTreeMap<K, V>>> {
        if self.stuck.load(Relaxed) {
            return None;
        }
        let map = self.map.try_lock_for(PATIENCE);
        self.stuck.store(map.is_none(), Relaxed);
        map
    }
}

//! Lets one recovery at a time work in a state folder, also across hosts that share it.

use std::fs::{self, File, TryLockError};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};

use crate::paths::shown;

/// A recovery that was stopped, not killed, would hold the lock for ever.
const PATIENCE: Duration = Duration::from_secs(120);
const PAUSE: Duration = Duration::from_millis(20);

/// The kernel releases it if its holder is killed.
pub(super) struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    pub(super) fn take(folder: &Path) -> anyhow::Result<Self> {
        let uid = rustix::process::geteuid().as_raw();
        let (path, start) = (folder.join(format!("recover-{uid}.lock")), Instant::now());
        let mut options = File::options();
        options
            .read(true)
            .write(true)
            .create(true)
            .mode(0o600)
            .custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
        while start.elapsed() < PATIENCE {
            let file = options.open(&path).with_context(|| format!("can't lock {}", shown(&path)))?;
            let held = file.metadata()?;
            if held.uid() != uid {
                bail!("{} belongs to another user", shown(&path));
            }
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => sleep(PAUSE),
                // The last holder may have removed the file between our opening and locking it.
                Ok(()) if !fs::symlink_metadata(&path).is_ok_and(|named| named.ino() == held.ino()) => {}
                // Some file systems have no locks. A process in two logs is still counted once.
                Ok(()) | Err(TryLockError::Error(_)) => return Ok(Self { path, _file: file }),
            }
        }
        bail!("another recovery has held {} for {} s", shown(&path), PATIENCE.as_secs())
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A file that stays behind does no harm.
        let _ = fs::remove_file(&self.path);
    }
}

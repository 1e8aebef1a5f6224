//! Who may read what a command writes: only those who can read every log that it has read.
//!
//! That is kept for the whole process, so that no command can forget to pass it on.

use std::fs::{File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

use rustix::fs::{Mode, fgetxattr, getxattr};

use crate::settings;

/// With this attribute, a file's bits for its group are only the upper limit of a list of users and groups.
const ACCESS_LIST: &str = "system.posix_acl_access";

/// `None` until a log is read.
static OF_LOGS: Mutex<Option<Readers>> = Mutex::new(None);

#[derive(Clone, Copy, PartialEq)]
enum Readers {
    Owner,
    Group(u32),
    Everyone,
}

impl Readers {
    fn of(file: &Metadata, has_access_list: impl FnOnce() -> bool) -> Self {
        match file.mode() & 0o044 {
            0o044 => Self::Everyone,
            0o040 if !has_access_list() => Self::Group(file.gid()),
            _ => Self::Owner,
        }
    }

    fn shared_with(self, other: Self) -> Self {
        match (self, other) {
            (Self::Everyone, readers) | (readers, Self::Everyone) => readers,
            _ if self == other => self,
            _ => Self::Owner,
        }
    }
}

/// Leaves out those who can't read `log`.
pub(crate) fn narrow_to(log: &Path) {
    let has_access_list = || getxattr(log, ACCESS_LIST, &mut [0; 0][..]).is_ok();
    let readers = log.metadata().map_or(Readers::Owner, |file| Readers::of(&file, has_access_list));
    let mut all = OF_LOGS.lock().unwrap_or_else(PoisonError::into_inner);
    *all = Some(all.map_or(readers, |all| all.shared_with(readers)));
}

/// Gives a file or folder the permission bits `mode`, less those that would let anyone else in.
pub(crate) fn admit(file: &File, mode: u32) -> io::Result<()> {
    let status = file.metadata()?;
    let has_access_list = || fgetxattr(file, ACCESS_LIST, &mut [0; 0][..]).is_ok();
    let allowed = match *OF_LOGS.lock().unwrap_or_else(PoisonError::into_inner) {
        Some(Readers::Everyone) => 0o777,
        Some(Readers::Group(group)) if group == status.gid() && !has_access_list() => 0o770,
        Some(_) => 0o700,
        // The counts come from a job's state, and are as readable as its log would be.
        None => {
            [0o070, 0o007].into_iter().filter(|class| settings::log_mode() & class != 0).sum::<u32>() | 0o700
        }
    };
    // Some file systems have no permissions to set. A folder keeps passing its group on.
    let _ = file.set_permissions(Permissions::from_mode(mode & allowed | status.mode() & 0o2000));
    Ok(())
}

/// The permission bits that the umask leaves to a new file.
pub(crate) fn usual_file_mode() -> u32 {
    static MODE: OnceLock<u32> = OnceLock::new();
    *MODE.get_or_init(|| {
        // Only setting the umask tells it. What another thread makes meanwhile is private.
        let umask = rustix::process::umask(Mode::RWXG | Mode::RWXO);
        rustix::process::umask(umask);
        0o666 & !umask.bits()
    })
}

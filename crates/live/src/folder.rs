//! The state folder: private to its user, and a small share of a file system that jobs need for themselves.

use iotrace_counters::Text;
use rustix::fs::{self, FileType, Mode, StatFs};
use rustix::io::Errno;

use crate::system::{self, make_folders};

/// The magic numbers of tmpfs, ramfs, ext4, XFS, Btrfs and ZFS.
const LOCAL_FILE_SYSTEMS: [u32; 6] =
    [0x0102_1994, 0x8584_58f6, 0xef53, 0x5846_5342, 0x9123_683e, 0x2fc1_2fc1];
const OVERLAY: u32 = 0x794c_7630;

#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    #[error("{}", system::cause(&std::io::Error::from(*.0)))]
    System(#[from] Errno),
    #[error("it is not a folder that only this user can write to")]
    NotPrivate,
}

/// Where the states of the user `uid` go without `IOTRACE_STATEDIR`.
pub fn default_state_folder(uid: u32) -> Text {
    let memory = if fs::access(c"/dev/shm", fs::Access::WRITE_OK).is_ok() { "/dev/shm" } else { "/tmp" };
    format!("{memory}/iotrace-{uid}").into()
}

/// Makes the folder if it is missing, and checks that nobody else controls it. A folder that the user `chose`
/// may be reached by a link, and may be shared if it is sticky.
pub(crate) fn prepare_state_folder(path: &[u8], chose: bool) -> Result<(), FolderError> {
    let look = || if chose { fs::stat(path) } else { fs::lstat(path) };
    let stat = look().or_else(|_| make_folders(path, Mode::RWXU).and_then(|()| look()))?;
    let (mode, mine) = (Mode::from_raw_mode(stat.st_mode), stat.st_uid == system::user());
    let private = if chose {
        (mine || stat.st_uid == 0) && (mode.contains(Mode::SVTX) || !mode.contains(Mode::WOTH))
    } else {
        mine && !mode.intersects(Mode::WGRP | Mode::WOTH)
    };
    match FileType::from_raw_mode(stat.st_mode) {
        FileType::Directory if private => Ok(()),
        FileType::Directory | FileType::Symlink => Err(FolderError::NotPrivate),
        _ => Err(Errno::NOTDIR.into()),
    }
}

/// The file system of a state folder, as it is at one moment.
pub struct FileSystem(StatFs);

impl FileSystem {
    pub fn of(path: impl rustix::path::Arg) -> Result<Self, Errno> {
        fs::statfs(path).map(Self)
    }

    /// Whether a file of ours may grow by `more` bytes to `len`.
    ///
    /// It may while three quarters stay free, so all our files together never take more than a quarter. Where the
    /// job itself has taken more, it may while it is tiny beside what is free. Neither needs processes to agree.
    pub fn has_room(&self, more: u64, len: u64) -> bool {
        const TINY: u64 = 1024;
        let free = self.bytes(self.0.f_bavail).saturating_sub(more);
        // A file system without a limit states no size.
        free >= self.bytes(self.0.f_blocks) / 4 * 3 || free / TINY >= len
    }

    /// A sixteenth of its size, or `most` if that is less.
    pub(crate) fn share(&self, most: u64) -> u64 {
        if self.0.f_blocks == 0 { most } else { most.min(self.bytes(self.0.f_blocks) / 16) }
    }

    pub(crate) fn is_local(&self) -> bool {
        self.keeps_locks_with_mappings() || self.0.f_type as u32 == OVERLAY
    }

    /// Whether a `flock` lasts for as long as the file is mapped, with no descriptor open.
    pub fn keeps_locks_with_mappings(&self) -> bool {
        LOCAL_FILE_SYSTEMS.contains(&(self.0.f_type as u32))
    }

    fn bytes(&self, blocks: u64) -> u64 {
        blocks.saturating_mul(self.0.f_bsize as u64)
    }
}

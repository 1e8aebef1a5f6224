//! The folder that holds live states: private to its user, and of bounded size.

use std::cmp::Reverse;
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;

use iotrace_counters::{NANOS_PER_SECOND, Text};
use rustix::fs::{self, AtFlags, FileType, Mode, OFlags, RawDir};
use rustix::io::Errno;
use rustix::process::{Pid, geteuid, test_kill_process};
use rustix::time::ClockId;

use crate::system::{self, Fd, make_folders};
use crate::{Life, Machine, Snapshot, SnapshotError};

/// States are named `<pid>-<id in hex>.state`.
pub const STATE_EXTENSION: &str = "state";

/// Dead states are left for `recover` until they pass one of these.
const KEPT_SECONDS: i64 = 24 * 60 * 60;
const KEPT_STATES: usize = 512;
const KEPT_BYTES: i64 = 256 << 20;
/// The most that one sweep reads, so that it can't hold a job up for long.
const SWEPT_STATES: usize = 64;
const SWEPT_BYTES: i64 = 128 << 20;

/// The magic numbers of tmpfs, ramfs, ext4, XFS, Btrfs, ZFS and overlayfs.
const LOCAL_FILE_SYSTEMS: [u32; 7] =
    [0x0102_1994, 0x8584_58f6, 0xef53, 0x5846_5342, 0x9123_683e, 0x2fc1_2fc1, 0x794c_7630];

#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    #[error("{}", system::cause(&std::io::Error::from(*.0)))]
    System(#[from] Errno),
    #[error("it is not a folder that only this user can write to")]
    NotPrivate,
}

/// Where states go without `IOTRACE_STATEDIR`.
pub fn default_state_folder() -> Text {
    let memory = if fs::access(c"/dev/shm", fs::Access::WRITE_OK).is_ok() { "/dev/shm" } else { "/tmp" };
    format!("{memory}/iotrace-{}", geteuid().as_raw()).into()
}

/// Makes the folder if it is missing, and checks that nobody else controls it. A folder that the user `chose`
/// may be reached by a link, and may be shared if it is sticky.
pub fn prepare_state_folder(path: &[u8], chose: bool) -> Result<(), FolderError> {
    let look = || if chose { fs::stat(path) } else { fs::lstat(path) };
    let stat = look().or_else(|_| make_folders(path, Mode::RWXU).and_then(|()| look()))?;
    let (mode, mine) = (Mode::from_raw_mode(stat.st_mode), stat.st_uid == geteuid().as_raw());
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

/// Turns this user's dead states into logs once they are old or many, and removes them even if that fails.
pub fn sweep(folder: &[u8], here: &Machine) -> Result<(), Errno> {
    // In a folder that hosts share, the ranks of a large job would all go through each other's states as they start.
    if !LOCAL_FILE_SYSTEMS.contains(&(fs::statfs(folder)?.f_type as u32)) {
        return Ok(());
    }
    let now = system::nanos(ClockId::Realtime) / NANOS_PER_SECOND;
    let mut states = states_without_process(folder)?;
    states.sort_unstable_by_key(|state| Reverse(state.modified));
    let (mut held, mut swept, mut swept_bytes) = (0, 0, 0);
    for (newer, state) in states.into_iter().enumerate() {
        held += state.bytes;
        if newer < KEPT_STATES && held <= KEPT_BYTES && now - state.modified <= KEPT_SECONDS {
            continue;
        }
        if swept == SWEPT_STATES || swept_bytes >= SWEPT_BYTES {
            break;
        }
        (swept, swept_bytes) = (swept + 1, swept_bytes + state.bytes);
        let snapshot = Snapshot::open(std::ffi::OsStr::from_bytes(&state.path).as_ref());
        // Removing it first decides which of several sweepers writes the log.
        let dead = match &snapshot {
            Ok(snapshot) => snapshot.identity.life(here) == Life::Dead,
            // We may only be short of memory or descriptors.
            Err(SnapshotError::Io(_)) => false,
            Err(_) => true,
        };
        if dead && fs::unlink(&state.path[..]).is_ok() {
            let _ = snapshot.map(|snapshot| snapshot.is_active().then(|| snapshot.save()));
        }
    }
    Ok(())
}

struct Candidate {
    path: Vec<u8>,
    modified: i64,
    bytes: i64,
}

fn states_without_process(folder: &[u8]) -> Result<Vec<Candidate>, Errno> {
    let fd = Fd::open(folder, OFlags::DIRECTORY)?;
    let mut buffer = [MaybeUninit::uninit(); 4096];
    let (mut entries, mut states) = (RawDir::new(&fd, &mut buffer), Vec::new());
    while let Some(entry) = entries.next().transpose()? {
        let name = entry.file_name();
        let stem = name.to_str().ok().and_then(|name| name.strip_suffix(STATE_EXTENSION));
        let pid = stem.and_then(|stem| Pid::from_raw(stem.split_once('-')?.0.parse().ok()?));
        // Only a first sieve: another user's process counts as no process.
        if pid.is_some_and(|pid| test_kill_process(pid).is_err())
            && let Ok(stat) = fs::statat(&fd, name, AtFlags::SYMLINK_NOFOLLOW)
            && stat.st_uid == geteuid().as_raw()
        {
            let path = [folder, b"/", name.to_bytes()].concat();
            states.push(Candidate { path, modified: stat.st_mtime, bytes: stat.st_size });
        }
    }
    Ok(states)
}

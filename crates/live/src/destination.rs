//! Where a log goes, and how it gets there: whole or not at all, and synced before its source is removed.

use std::io;

use iotrace_counters::Text;
use rustix::fs::{self, Mode, OFlags, RenameFlags};
use rustix::io::Errno;
use serde::{Deserialize, Serialize};

use crate::file_writer::{Durability, FileWriter, Fill, PIECE_LEN};
use crate::system::{self, Fd, base_name, parent, path_in};
use crate::{Lock, LogName};

/// A node's log is looked for among so many names. In a larger folder a job may get a second one.
const SEARCHED_NAMES: usize = 20_000;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Destination {
    /// Absolute.
    pub folder: Text,
    /// Set if `folder` is the job's own, which the job may rename or remove: its inode.
    pub job_folder: Option<u64>,
    /// Absolute: the exact path for the job's log. It overrides `folder`.
    pub file: Option<Text>,
    /// Whether anything at `file` gives way, but for a log of the same job.
    pub replaces: bool,
    /// Permission bits.
    pub mode: u32,
    /// A folder through which other hosts give their parts to the job's leader, for as long as it exists.
    pub handover: Option<Text>,
    /// The leader is `iotrace run`, which takes the logs of MPI launches too.
    pub held: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Published {
    At(Text),
    /// The exact path that was asked for holds something else, so the log is beside it.
    Beside(Text),
}

impl Published {
    pub fn path(&self) -> &Text {
        let (Self::At(path) | Self::Beside(path)) = self;
        path
    }
}

/// A log of ours that can be added to.
struct OpenEnd {
    inode: u64,
    /// Without what a writer that was killed left half done. Its source is still there, to be added again.
    len: u64,
}

impl Destination {
    /// The folder that the log is meant to be in.
    pub fn place(&self) -> &[u8] {
        self.file.as_ref().map_or(&self.folder, |file| parent(file))
    }

    /// Makes a log of what `fill` writes, or adds that to the log that the job has there already. `fill` is called
    /// at most once.
    pub fn publish(&self, name: &LogName, fill: Fill) -> io::Result<Published> {
        let folder = self.existing_place()?;
        let Some(file) = &self.file else { return self.publish_in(&folder, name, fill).map(Published::At) };
        let lock_name = [b"/.", base_name(file), b".lock"].concat();
        if let Ok(lock) = Lock::take(Text([&folder[..], &lock_name].concat())) {
            if let Some(end) = open_end(file, &name.job_id) {
                FileWriter::append(file, end.inode, end.len, &lock, fill)?;
                return Ok(Published::At(file.clone()));
            }
            if self.replaces || fs::lstat(&file[..]).is_err() {
                let path = self.create(&folder, name, file.clone(), Some(&lock), fill)?;
                return Ok(if path == *file { Published::At(path) } else { Published::Beside(path) });
            }
        }
        self.publish_in(&folder, name, fill).map(Published::Beside)
    }

    /// Removes what a process that was killed had written of its log.
    pub(crate) fn remove_draft(&self, name: &LogName) {
        let _ = fs::unlink(&path_in(self.place(), &name.hidden("draft"))[..]);
    }

    /// A folder for logs is made if it is missing. The job's own is followed, and never made again.
    fn existing_place(&self) -> Result<Text, Errno> {
        let place = self.place();
        if fs::stat(place).err() != Some(Errno::NOENT) {
            return Ok(place.into());
        }
        let Some(inode) = self.job_folder.filter(|_| self.file.is_none()) else {
            return system::make_folders(place, Mode::from_raw_mode(0o775)).map(|()| place.into());
        };
        if fs::stat(c".").is_ok_and(|here| here.st_ino == inode)
            && let Ok(here) = rustix::process::getcwd(Vec::new())
        {
            return Ok(Text(here.into_bytes()));
        }
        let mut above =
            std::iter::successors(Some(place), |&path| Some(parent(path)).filter(|&up| up != path));
        above.find(|&folder| fs::stat(folder).is_ok()).map(Text::from).ok_or(Errno::NOENT)
    }

    fn publish_in(&self, folder: &[u8], name: &LogName, fill: Fill) -> io::Result<Text> {
        if !name.may_exist {
            return self.create(folder, name, path_in(folder, &name.file_name()), None, fill);
        }
        let Ok(lock) = Lock::take(path_in(folder, &name.hidden("lock"))) else {
            return self.publish_in(folder, &name.unforeseeable(), fill);
        };
        let (names, ending) = (system::names_in(folder, SEARCHED_NAMES).unwrap_or_default(), name.ending());
        let logs = names.iter().filter(|found| found.ends_with(&ending)).map(|found| path_in(folder, found));
        match logs.filter_map(|path| Some((open_end(&path, &name.job_id)?, path))).next() {
            Some((end, path)) => FileWriter::append(&path, end.inode, end.len, &lock, fill).map(|()| path),
            None => self.create(folder, name, path_in(folder, &name.file_name()), Some(&lock), fill),
        }
    }

    /// Returns where the log is: at `wanted`, unless that is taken.
    fn create(
        &self,
        folder: &[u8],
        name: &LogName,
        wanted: Text,
        lock: Option<&Lock>,
        fill: Fill,
    ) -> io::Result<Text> {
        let (mut draft, spare) = (path_in(folder, &name.hidden("draft")), name.unforeseeable());
        if fs::lstat(&draft[..]).is_ok() && fs::unlink(&draft[..]).is_err() {
            draft = path_in(folder, &spare.hidden("draft"));
        }
        FileWriter::create(&draft, self.mode, Durability::Synced, lock, fill)?;
        let placed = if self.replaces && self.file.as_ref() == Some(&wanted) {
            fs::rename(&draft[..], &wanted[..]).map(|()| wanted)
        } else {
            rename_if_free(&draft, wanted)
                .or_else(|_| rename_if_free(&draft, path_in(folder, &spare.file_name())))
        };
        Ok(placed.inspect_err(|_| _ = fs::unlink(&draft[..]))?)
    }
}

fn rename_if_free(from: &[u8], to: Text) -> Result<Text, Errno> {
    match fs::renameat_with(fs::CWD, from, fs::CWD, &to[..], RenameFlags::NOREPLACE) {
        Ok(()) => {}
        Err(Errno::EXIST) => return Err(Errno::EXIST),
        // File systems and sandboxes refuse that flag with various errors, and some lack hard links too.
        Err(_) => match fs::link(from, &to[..]) {
            Ok(()) => _ = fs::unlink(from),
            Err(_) if fs::lstat(&to[..]).is_err() => fs::rename(from, &to[..])?,
            Err(error) => return Err(error),
        },
    }
    Ok(to)
}

/// `None` unless `path` is this user's log of that job.
fn open_end(path: &[u8], job_id: &Text) -> Option<OpenEnd> {
    let (log, stat) = Fd::open_owned(path, OFlags::RDWR, system::user()).ok()?;
    let size = stat.st_size as u64;
    let start = log.read_at(0, size.min(PIECE_LEN as u64) as usize).ok()?;
    iotrace_logfmt::first_job_id(&start).filter(|found| found == job_id)?;

    let mut mark = Vec::new();
    iotrace_logfmt::write_end(&mut mark).ok()?;
    let (mut end, mut span) = (size, mark.len());
    loop {
        let from = end.saturating_sub(span as u64);
        let bytes = log.read_at(from, (end - from) as usize).ok()?;
        if let Some(at) = bytes.windows(mark.len()).rposition(|window| window == mark) {
            return Some(OpenEnd { inode: stat.st_ino, len: from + (at + mark.len()) as u64 });
        }
        (end, span) = (Some(from).filter(|&from| from > 0)? + mark.len() as u64 - 1, PIECE_LEN);
    }
}

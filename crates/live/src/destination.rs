//! Where a log goes, what it is called, and how it appears whole or not at all.

use std::io::{self, BufWriter, Write};

use iotrace_counters::{NANOS_PER_SECOND, Text};
use rustix::fs::{self, FileType, FlockOperation, Mode, OFlags, RenameFlags};
use rustix::io::Errno;
use rustix::thread::{Timespec, nanosleep};
use serde::{Deserialize, Serialize};

use crate::Identity;
use crate::system::{Fd, Limited, make_folders, parent};
use iotrace_logfmt::EXTENSION;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Destination {
    /// Absolute.
    pub folder: Text,
    /// Absolute: the exact path for the job's log. It overrides `folder`.
    pub file: Option<Text>,
    /// Permission bits.
    pub mode: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Published {
    At(Text),
    /// The exact path that was asked for holds something else, so the log is beside it.
    Beside(Text),
}

impl Destination {
    /// The folder that the log will be in.
    pub fn place(&self) -> &[u8] {
        self.file.as_ref().map_or(&self.folder, |file| parent(file))
    }

    /// The log's path unless an exact one was asked for. It is the same whoever writes the log, and whenever.
    pub fn path_for(&self, process: &Identity, start: i64) -> Text {
        let program =
            process.run.command.first().and_then(|program| program.rsplit(|&byte| byte == b'/').next());
        let [year, month, day, hour, minute, second] = civil(start);
        let name = format!(
            "/{}_{}_{year:04}{month:02}{day:02}T{hour:02}{minute:02}{second:02}Z_{:016x}.{EXTENSION}",
            for_file_name(program.unwrap_or_default()),
            for_file_name(&process.run.job_id),
            process.id,
        );
        Text([self.place(), name.as_bytes()].concat())
    }

    /// Makes what `write` writes the log of `process`, which started at `start`. Nothing is ever overwritten.
    /// Logs of one job that ask for the same exact path are joined there.
    pub fn publish(
        &self,
        process: &Identity,
        start: i64,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Published> {
        let path = self.path_for(process, start);
        // A fixed name, so that whoever finishes this log after a kill also clears the remains away.
        let draft = [self.place(), b"/.", &path[self.place().len() + 1..], b".part"].concat();
        let fd = self.create(&draft)?;
        let published = self.fill(&fd, write).and_then(|len| {
            if let Some(file) = &self.file
                && (rename_if_free(&draft, file).is_ok() || join(&fd, len, file, &process.run.job_id).is_ok())
            {
                return Ok(Published::At(file.clone()));
            }
            match rename_if_free(&draft, &path) {
                // The process got this far before it died.
                Ok(()) | Err(Errno::EXIST) if self.file.is_none() => Ok(Published::At(path)),
                Ok(()) | Err(Errno::EXIST) => Ok(Published::Beside(path)),
                Err(error) => Err(error.into()),
            }
        });
        let _ = fs::unlink(&draft[..]);
        published
    }

    fn create(&self, draft: &[u8]) -> Result<Fd, Errno> {
        let create = || Fd::open(draft, OFlags::RDWR | OFlags::CREATE | OFlags::EXCL);
        create().or_else(|error| {
            match error {
                Errno::NOENT => make_folders(self.place(), Mode::from_raw_mode(0o777))?,
                Errno::EXIST => fs::unlink(draft)?,
                _ => return Err(error),
            }
            create()
        })
    }

    fn fill(&self, fd: &Fd, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<u64> {
        // Some file systems have no permissions to set.
        let _ = fs::fchmod(fd, Mode::from_raw_mode(self.mode & 0o777));
        let mut out = BufWriter::new(Limited::new(fd, 0));
        write(&mut out)?;
        out.flush()?;
        // NFS reports a lack of space only later, by when the state would be gone.
        if fs::fstatfs(fd).is_ok_and(|file_system| file_system.f_type == fs::NFS_SUPER_MAGIC) {
            fs::fdatasync(fd)?;
        }
        Ok(out.get_ref().offset)
    }
}

fn rename_if_free(from: &[u8], to: &[u8]) -> Result<(), Errno> {
    match fs::renameat_with(fs::CWD, from, fs::CWD, to, RenameFlags::NOREPLACE) {
        // Network file systems lack that flag, and some lack hard links too.
        Err(Errno::INVAL | Errno::NOSYS | Errno::PERM) => match fs::link(from, to) {
            Err(_) if fs::lstat(to).is_err() => fs::rename(from, to),
            linked => linked,
        },
        renamed => renamed,
    }
}

/// Appends the draft to `file`, if that is our own log of the same job.
fn join(draft: &Fd, len: u64, file: &[u8], job_id: &Text) -> io::Result<()> {
    let log = Fd::open(file, OFlags::RDWR | OFlags::NOFOLLOW | OFlags::NONBLOCK)?;
    let stat = fs::fstat(&log)?;
    let ours =
        FileType::from_raw_mode(stat.st_mode).is_file() && stat.st_uid == rustix::process::geteuid().as_raw();
    if !ours || iotrace_logfmt::first_job_id(&log.read_to_end(1 << 20)?).as_ref() != Some(job_id) {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    lock(&log)?;
    let end = fs::fstat(&log)?.st_size as u64;
    let (mut out, mut buffer) = (Limited::new(&log, end), vec![0; 64 << 10]);
    let copied = (|| {
        while out.offset - end < len {
            match rustix::io::pread(draft, &mut buffer[..], out.offset - end)? {
                0 => return Err(io::ErrorKind::UnexpectedEof.into()),
                read => out.write_all(&buffer[..read])?,
            }
        }
        Ok(())
    })();
    copied.or_else(|error| fs::ftruncate(&log, end).map_err(io::Error::from).and(Err(error)))
}

/// Gives up after some seconds: a stopped process may hold the lock.
fn lock(fd: &Fd) -> Result<(), Errno> {
    for _ in 0..2500 {
        match fs::flock(fd, FlockOperation::NonBlockingLockExclusive) {
            Err(Errno::WOULDBLOCK) => drop(nanosleep(&Timespec { tv_sec: 0, tv_nsec: 2_000_000 })),
            result => return result,
        }
    }
    Err(Errno::TIMEDOUT)
}

/// A program or a job id as it stands in the name of a log.
pub fn for_file_name(text: &[u8]) -> String {
    let plain = |&byte: &u8| {
        if byte.is_ascii_alphanumeric() || b"._+".contains(&byte) { char::from(byte) } else { '-' }
    };
    let name: String =
        text.iter().take(64).map(plain).skip_while(|&first| matches!(first, '.' | '-')).collect();
    if name.is_empty() { "unknown".to_owned() } else { name }
}

/// Expands `%Y`, `%m` and `%d` to the date in UTC, `%u` to `user`, and `%%` to `%`.
pub fn expand_folder(mut template: &[u8], unix_nanos: i64, user: &[u8]) -> Text {
    let [year, month, day, ..] = civil(unix_nanos);
    let mut folder = Vec::new();
    while let Some(&byte) = template.split_off_first() {
        match (byte, template.first()) {
            (b'%', Some(b'Y')) => folder.extend(format!("{year:04}").bytes()),
            (b'%', Some(b'm')) => folder.extend(format!("{month:02}").bytes()),
            (b'%', Some(b'd')) => folder.extend(format!("{day:02}").bytes()),
            (b'%', Some(b'u')) => folder.extend(user),
            (b'%', Some(b'%')) => folder.push(b'%'),
            _ => {
                folder.push(byte);
                continue;
            }
        }
        template.split_off_first();
    }
    Text(folder)
}

/// Year, month, day, hour, minute and second in UTC. Local time would need libc's locks and allocator.
fn civil(unix_nanos: i64) -> [i64; 6] {
    let seconds = unix_nanos.max(0) / NANOS_PER_SECOND;
    // Up to 2100, every four years from 1970 have the same number of days.
    let cycles = (seconds / 86_400 / 1461).min(32);
    let (mut year, mut month, mut days) = (1970 + 4 * cycles, 1, seconds / 86_400 - 1461 * cycles);
    loop {
        let leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let length = [31, 28 + i64::from(leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1];
        if days < length {
            return [year, month as i64, days + 1, seconds / 3600 % 24, seconds / 60 % 60, seconds % 60];
        }
        days -= length;
        (year, month) = if month == 12 { (year + 1, 1) } else { (year, month + 1) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_expand_to_the_date_and_user() {
        let last_second_of_a_leap_day = 1_709_251_199 * NANOS_PER_SECOND;
        assert_eq!(civil(last_second_of_a_leap_day), [2024, 2, 29, 23, 59, 59]);
        let folder = expand_folder(b"/logs/%Y/%m/%d/%u/100%%/%x%", last_second_of_a_leap_day, b"me");
        assert_eq!(folder, "/logs/2024/02/29/me/100%/%x%".into());
    }
}

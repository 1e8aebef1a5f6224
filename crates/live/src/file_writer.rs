//! Writes a file of ours in large pieces, and has it open only for each piece. A process at its limit of
//! descriptors can so copy one file into another with the single one that it has free.

use std::io::{self, Write};

use rustix::fs::{self, Mode, OFlags};
use rustix::io::{Errno, retry_on_intr};

use crate::Lock;
use crate::system::{self, Fd};

pub(crate) const PIECE_LEN: usize = 1 << 20;

/// Fills a log or a part of one.
pub type Fill<'a> = &'a mut dyn FnMut(&mut dyn Write) -> io::Result<()>;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Durability {
    /// The file is on its storage when it is done, so that its source can be removed.
    Synced,
    /// As safe as the state that it is made from.
    Cached,
}

pub(crate) struct FileWriter<'a> {
    path: &'a [u8],
    /// `None` until the file is made.
    inode: Option<u64>,
    offset: u64,
    piece: Vec<u8>,
    lock: Option<&'a Lock>,
}

impl<'a> FileWriter<'a> {
    /// Makes a new file with these permission bits. It is removed again if that fails.
    pub(crate) fn create(
        path: &'a [u8],
        mode: u32,
        durability: Durability,
        lock: Option<&'a Lock>,
        fill: Fill,
    ) -> io::Result<()> {
        let mut writer = Self { path, inode: None, offset: 0, piece: Vec::new(), lock };
        let written = fill(&mut writer).and_then(|()| Ok(writer.finish(Some(mode), durability)?));
        if written.is_err() && writer.inode.is_some() {
            let _ = fs::unlink(path);
        }
        written
    }

    /// Replaces what follows `offset`. If that fails, the file ends there.
    pub(crate) fn append(
        path: &'a [u8],
        inode: u64,
        offset: u64,
        lock: &'a Lock,
        fill: Fill,
    ) -> io::Result<()> {
        let mut writer = Self { path, inode: Some(inode), offset, piece: Vec::new(), lock: Some(lock) };
        let cut = |writer: &mut Self| fs::ftruncate(writer.open()?, offset);
        cut(&mut writer)?;
        let written = fill(&mut writer).and_then(|()| Ok(writer.finish(None, Durability::Synced)?));
        if written.is_err() {
            let _ = cut(&mut writer);
        }
        written
    }

    fn open(&mut self) -> Result<Fd, Errno> {
        self.lock.map_or(Ok(()), Lock::refresh)?;
        let create = if self.inode.is_none() { OFlags::CREATE | OFlags::EXCL } else { OFlags::empty() };
        let fd = Fd::open(self.path, OFlags::WRONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | create)?;
        let stat = fs::fstat(&fd)?;
        // The umask may have taken our own access away.
        if self.inode.is_none() && stat.st_mode & 0o600 != 0o600 {
            let _ = fs::fchmod(&fd, Mode::RUSR | Mode::WUSR);
        }
        if *self.inode.get_or_insert(stat.st_ino) == stat.st_ino { Ok(fd) } else { Err(Errno::STALE) }
    }

    fn write_piece(&mut self) -> Result<Fd, Errno> {
        // Passing the limit would raise `SIGXFSZ`.
        if self.offset + self.piece.len() as u64 > system::file_size_limit() {
            return Err(Errno::FBIG);
        }
        let fd = self.open()?;
        let mut rest = &self.piece[..];
        while !rest.is_empty() {
            let written = retry_on_intr(|| rustix::io::pwrite(&fd, rest, self.offset))?;
            rest = rest.get(written..).filter(|_| written > 0).ok_or(Errno::NOSPC)?;
            self.offset += written as u64;
        }
        self.piece.clear();
        Ok(fd)
    }

    fn finish(&mut self, mode: Option<u32>, durability: Durability) -> Result<(), Errno> {
        let mut fd = self.write_piece()?;
        if let Some(mode) = mode.filter(|&mode| mode != 0o600) {
            // Some file systems have no permissions to set.
            let _ = fs::fchmod(&fd, Mode::from_raw_mode(mode & 0o777));
        }
        if durability == Durability::Synced {
            match retry_on_intr(|| fs::fdatasync(&fd)) {
                // The file system has no such call.
                Err(Errno::INVAL | Errno::NOSYS | Errno::OPNOTSUPP) => {}
                synced => synced?,
            }
        }
        fd.close()
    }
}

impl Write for FileWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.piece.len() == PIECE_LEN {
            self.write_piece()?.close()?;
        }
        let len = bytes.len().min(PIECE_LEN - self.piece.len());
        self.piece.extend_from_slice(&bytes[..len]);
        Ok(len)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

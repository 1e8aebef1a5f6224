//! Notes in the spool about programs that the library can't follow into.
//!
//! Whoever starts one leaves a note. The kernel adds a child's I/O to its parent's count when the parent has waited for
//! it, so the parent can then complete the note with the child's bytes.

use iotrace_counters::Text;
use iotrace_logfmt::{UntracedProgram, payload};
use rustix::fs::{self, OFlags};
use serde::{Deserialize, Serialize};

use crate::file_writer::{Durability, FileWriter, PIECE_LEN};
use crate::system::{self, Fd};
use crate::{Spool, SpoolFile};

#[derive(Serialize, Deserialize)]
pub struct UntracedNote {
    path: Text,
    reason: String,
    /// What the parent's other children had read and written when the program started.
    before: Option<[i64; 2]>,
    bytes: Option<[i64; 2]>,
}

impl UntracedNote {
    /// For a program that is about to start, as a child of `parent`.
    pub fn new(path: &[u8], reason: &str, parent: u32) -> Self {
        Self { path: path.into(), reason: reason.to_owned(), before: bytes_of_children(parent), bytes: None }
    }

    pub(crate) fn read(path: &[u8], owner: u32) -> Option<Self> {
        payload::decode(&Fd::open_owned(path, OFlags::RDONLY, owner).ok()?.0.read_to_end(PIECE_LEN).ok()?)
    }

    pub(crate) fn into_program(self) -> UntracedProgram {
        UntracedProgram { path: self.path, reason: self.reason, bytes: self.bytes }
    }
}

impl Spool {
    /// The program runs under `pid`.
    pub fn note_untraced(&self, pid: u32, note: &UntracedNote) {
        self.forget_untraced(pid);
        self.store_untraced(pid, 0, note);
    }

    /// The program did not start, or is traced after all.
    pub fn forget_untraced(&self, pid: u32) {
        let _ = fs::unlink(&self.path_of(SpoolFile::Untraced, pid, 0)[..]);
    }

    /// One system call, since every parent asks about every child.
    pub fn has_untraced(&self, pid: u32) -> bool {
        fs::lstat(&self.path_of(SpoolFile::Untraced, pid, 0)[..]).is_ok()
    }

    /// This process has just waited for `pid`. Other children that it waited for meanwhile are in the bytes too.
    pub fn measure_untraced(&self, pid: u32) -> Option<()> {
        let mut note = UntracedNote::read(&self.path_of(SpoolFile::Untraced, pid, 0), system::user())?;
        let counts = note.before.zip(bytes_of_children(system::pid()));
        note.bytes = counts.map(|(before, now)| [0, 1].map(|side| (now[side] - before[side]).max(0)));
        // Under another name, since the pid may come round again.
        self.store_untraced(pid, system::now() as u64, &note);
        self.forget_untraced(pid);
        Some(())
    }

    fn store_untraced(&self, pid: u32, id: u64, note: &UntracedNote) {
        let (path, bytes) = (self.path_of(SpoolFile::Untraced, pid, id), payload::encode(note));
        let _ = self.retrying(|| {
            FileWriter::create(&path, 0o600, Durability::Cached, None, &mut |out| out.write_all(&bytes))
        });
    }
}

/// What the kernel has counted for a process beyond its first thread.
fn bytes_of_children(pid: u32) -> Option<[i64; 2]> {
    let count =
        |path: String| system::kernel_count(&*path).map(|count| [count.bytes_read, count.bytes_written]);
    let (own, all) = (count(format!("/proc/{pid}/task/{pid}/io"))?, count(format!("/proc/{pid}/io"))?);
    Some([0, 1].map(|side| all[side] - own[side]))
}

//! A process's state, read as a run.

use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use iotrace_counters::{InProgress, Layer, Rank, Record};
use iotrace_logfmt::{Ending, Fact, Process, Run, Schema, Striping, Thread, Traced, Traffic, topic};
use rustix::fs::OFlags;
use rustix::io::Errno;

use crate::account::Account;
use crate::state::{Decoded, Image, State, StateError, View};
use crate::system::{self, Fd};
use crate::{ExitInfo, Identity, Keep, Label, Part};

#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    #[error("{}", system::cause(&io::Error::from(*.0)))]
    System(#[from] Errno),
    #[error("its process had not finished setting it up")]
    Unfinished,
    #[error("it is not an iotrace state")]
    Foreign,
    #[error("another version of iotrace wrote it (state format {0}): recover it with that version")]
    Version(u32),
}

enum Source {
    Live(&'static State),
    Copy(Image),
}

pub struct Snapshot {
    pub identity: Identity,
    source: Source,
}

impl Snapshot {
    /// The state of this very process.
    pub fn live(state: &'static State, identity: Identity) -> Self {
        Self { identity, source: Source::Live(state) }
    }

    /// Copies a state file. It must be this user's own, and no link.
    pub fn open(path: &Path) -> Result<Self, SnapshotError> {
        Self::open_owned(path.as_os_str().as_bytes(), system::user())
    }

    pub(crate) fn open_owned(path: &[u8], owner: u32) -> Result<Self, SnapshotError> {
        Self::open_start(path, owner, *State::MEMORY.end() * 2)
    }

    /// The identity and whether the process is active, from no more than the start of its state.
    pub(crate) fn glance(path: &[u8], owner: u32) -> Result<(Identity, bool), SnapshotError> {
        let start = Self::open_start(path, owner, 128 << 10)?;
        Ok((start.identity.clone(), start.is_active()))
    }

    fn open_start(path: &[u8], owner: u32, limit: usize) -> Result<Self, SnapshotError> {
        let (fd, stat) = Fd::open_owned(path, OFlags::RDONLY, owner)?;
        if stat.st_size as usize > *State::MEMORY.end() * 2 {
            return Err(SnapshotError::Foreign);
        }
        Self::from_bytes(&fd.read_at(0, limit.min(stat.st_size as usize))?)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SnapshotError> {
        let image = Image::new(bytes);
        match image.with_view(|view| Identity::kept_in(view).last()) {
            Ok(Some(identity)) => Ok(Self { identity, source: Source::Copy(image) }),
            Ok(None) | Err(StateError::Unfinished) => Err(SnapshotError::Unfinished),
            Err(StateError::Foreign) => Err(SnapshotError::Foreign),
            Err(StateError::Version(version)) => Err(SnapshotError::Version(version)),
        }
    }

    fn view<T>(&self, read: impl FnOnce(View) -> T) -> T {
        match &self.source {
            Source::Live(state) => read(state.view()),
            Source::Copy(image) => image.with_view(read).expect("the image was checked when it was made"),
        }
    }

    /// Unix time in nanoseconds.
    pub fn start(&self) -> i64 {
        self.view(|view| view.start())
    }

    /// Whether the process did anything that is worth a log.
    pub fn is_active(&self) -> bool {
        self.view(|view| view.is_active())
    }

    pub fn in_progress(&self) -> Vec<InProgress> {
        self.view(|view| view.in_progress())
    }

    pub fn label(&self) -> Label {
        Label { identity: self.identity.clone(), start: self.start(), end: system::now() }
    }

    pub fn to_part(&self) -> Part {
        Part { label: self.label(), log: self.to_run().into() }
    }

    /// The process has [`Ending::Died`] unless it got as far as writing its log.
    pub fn to_run(&self) -> Run {
        self.gather(|run, decoded| {
            match decoded {
                Decoded::Part(..) => return,
                Decoded::Whole(record) => run.push_record(record),
                Decoded::Brief { name, brief, .. } => run.push_brief(name, self.rank(), brief),
            }
            run.compact();
        })
    }

    /// As [`to_run`](Self::to_run), but each record goes to `keep`, which may or may not put it in the run.
    pub fn read(&self, mut keep: impl FnMut(&mut Run, &Record)) -> Run {
        let mut filled = Record::new(Layer::POSIX, self.rank(), "");
        self.gather(|run, decoded| match decoded {
            Decoded::Part(..) => {}
            Decoded::Whole(record) => keep(run, record),
            Decoded::Brief { name, brief, .. } => {
                filled.reuse(Layer::POSIX, self.rank(), name);
                brief.fill(&mut filled);
                keep(run, &filled);
            }
        })
    }

    fn rank(&self) -> Rank {
        Rank::One(self.identity.rank)
    }

    fn gather(&self, mut keep: impl FnMut(&mut Run, Decoded)) -> Run {
        let mut run = Run::new(self.identity.run.clone(), Schema::default());
        if rustix::system::uname().nodename().to_bytes() == &self.identity.machine.host[..] {
            run.info.mounts = system::mounts();
        }
        self.view(|view| {
            let mut process = self.process(view);
            let mut account = Account::of(&mut process);
            view.decode(self.rank(), |decoded| {
                account.add(&decoded);
                keep(&mut run, decoded);
            });
            let layers = account.close();
            (process.stacks, process.regions) = (view.stacks(process.rank), view.regions(process.end));
            // Rank 0 describes the layers that only other ranks used, too.
            run.schema =
                if run.info.mpi { Schema::current(Layer::BUILT_IN) } else { Schema::current(layers.iter()) };
            for (thread, event) in view.events() {
                run.push_event(&Traced { rank: process.rank, thread, event });
                run.compact();
            }
            run.facts.extend(<Vec<Fact>>::kept_in(view).flatten().chain(self.shortcomings(view)));
            run.striping.extend(Striping::kept_in(view));
            run.processes.push(process);
        });
        run
    }

    fn process(&self, view: View) -> Process {
        let (identity, exit) = (&self.identity, ExitInfo::kept_in(view).last());
        let mut process = Process {
            id: identity.id,
            rank: identity.rank,
            pid: identity.pid,
            parent_pid: identity.parent_pid,
            host: identity.machine.host.clone(),
            start: view.start(),
            end: exit.as_ref().map_or(0, |exit| exit.end).max(view.start()),
            ending: exit.as_ref().map_or(Ending::Died, |exit| exit.ending),
            kernel: exit.as_ref().and_then(|exit| exit.kernel),
            resources: exit.and_then(|exit| exit.resources),
            heatmaps: view.heatmaps(),
            ..Process::default()
        };
        for writer in view.writers() {
            let [excluded, unnamed] =
                writer.untracked.map(|[opens, reads, writes, bytes_read, bytes_written]| Traffic {
                    opens,
                    reads,
                    writes,
                    bytes_read,
                    bytes_written,
                });
            process.excluded += excluded;
            process.unnamed += unnamed;
            process.dropped_events = process.dropped_events.saturating_add(writer.dropped_events);
            if writer.threads > 0 {
                let (number, tid, threads) = (writer.number, writer.tid, writer.threads);
                process.threads.push(Thread { number, tid, threads, totals: Vec::new() });
            }
        }
        process.seen += process.excluded;
        process.seen += process.unnamed;
        process
    }

    fn shortcomings(&self, view: View) -> impl Iterator<Item = Fact> {
        let full = "Memory for counters ran out, so some files are counted together as <condensed>. Totals of calls \
                and bytes are exact. Raise IOTRACE_MEMORY to give each file its own record.";
        let lost =
            "Some calls are missing: they came when memory had run out, or during an exec that failed.";
        let cut = "A process's counters outgrew their share of the state folder, and those beyond it were lost with the \
               process. Set IOTRACE_STATEDIR to a folder with more room.";
        let is_cut = view.outgrew_file() && matches!(self.source, Source::Copy(_));
        let facts = [
            (is_cut, topic::INCOMPLETE, iotrace_logfmt::STATE_CUT_SHORT, cut),
            (view.is_full(), topic::DEGRADED, "memory-cap", full),
            (view.lost_calls(), topic::INCOMPLETE, "lost-calls", lost),
        ];
        facts.into_iter().filter(|fact| fact.0).map(|(_, topic, code, text)| Fact::new(topic, code, text))
    }
}

//! Reading a state, live or from a copy of its file. Nothing in it is trusted.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

use iotrace_counters::trace::{Codec, Event};
use iotrace_counters::{Activity, InProgress, Layer};

use super::arena::Arena;
use super::layout::{Blob, Events, File, Header, MAGIC, ThreadCounters, VERSION};
use super::plain::Link;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateError {
    /// The process has not finished setting it up, or died doing so.
    Unfinished,
    Foreign,
    /// Another version of the library wrote it.
    Version(u32),
}

/// A copy of a state file.
pub struct Image {
    words: Vec<AtomicU64>,
}

impl Image {
    pub fn new(bytes: &[u8]) -> Self {
        Self { words: bytes.as_chunks().0.iter().map(|&word| u64::from_ne_bytes(word).into()).collect() }
    }

    pub fn with_view<T>(&self, read: impl FnOnce(View) -> T) -> Result<T, StateError> {
        let header: &Header = Arena::over(&self.words, 0).get(Link::at(0)).ok_or(StateError::Unfinished)?;
        let page_size = header.page_size.load(Relaxed) as usize;
        match (header.magic.load(Relaxed), header.version.load(Relaxed)) {
            (0, _) => Err(StateError::Unfinished),
            (MAGIC, VERSION) if page_size <= 1 << 20 => {
                Ok(read(View::new(&Arena::over(&self.words, page_size), header)))
            }
            (MAGIC, version) if version != VERSION => Err(StateError::Version(version)),
            _ => Err(StateError::Foreign),
        }
    }
}

/// What one writer did besides counting into records.
#[derive(Clone, Debug)]
pub struct ThreadView {
    /// The thread's number. The writers that its signal handlers used have the same.
    pub number: u32,
    pub tid: u32,
    pub threads: u32,
    /// For each kind of [`Untracked`](super::Untracked): opens, reads, writes, bytes read and bytes written.
    pub untracked: [[i64; 5]; 2],
    pub dropped_events: i64,
}

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(super) arena: &'a Arena<'a>,
    pub(super) header: &'a Header,
    nanos_per_tick: f64,
}

impl<'a> View<'a> {
    pub(super) fn new(arena: &'a Arena<'a>, header: &'a Header) -> Self {
        Self { arena, header, nanos_per_tick: f64::from_bits(header.nanos_per_tick.get() as u64) }
    }

    /// Unix time in nanoseconds at which the state was made.
    pub fn start(self) -> i64 {
        self.header.origin_unix.get()
    }

    /// Whether the process did anything that is worth a log.
    pub fn is_active(self) -> bool {
        self.header.active.get() != 0
    }

    /// Whether memory ran out, so that files were condensed or histograms lack calls.
    pub fn is_full(self) -> bool {
        self.header.full.get() != 0
    }

    /// Whether a part of the state was in memory that dies with the process.
    pub fn outgrew_file(self) -> bool {
        self.header.outgrew_file.get() != 0
    }

    pub fn lost_calls(self) -> bool {
        self.header.calls_lost.get() != 0
    }

    #[inline]
    pub(super) fn nanos(self, ticks: i64) -> i64 {
        (ticks as f64 * self.nanos_per_tick) as i64
    }

    /// Unix time in nanoseconds; 0 stays 0, for never.
    #[inline]
    pub(super) fn timestamp(self, ticks: i64) -> i64 {
        let since_start = self.nanos(ticks.saturating_sub(self.header.origin_ticks.get())).max(1);
        if ticks == 0 { 0 } else { self.start().saturating_add(since_start) }
    }

    /// What [`State::keep`](super::State::keep) was given under `label`, oldest first.
    pub fn kept(self, label: u8) -> impl Iterator<Item = &'a [u8]> {
        self.arena.all::<Blob>().filter_map(move |(link, blob, room)| {
            let len = blob.len.load(Acquire) as usize;
            (blob.label.load(Relaxed) == label && (1..=room).contains(&len))
                .then(|| self.arena.settled_tail(link, len))?
        })
    }

    pub(super) fn files(self) -> impl Iterator<Item = (&'a File, &'a [u8])> {
        let all = self.arena.all::<File>();
        all.filter_map(move |(link, file, room)| Some((file, file.checked_name(self.arena, link, room)?)))
    }

    pub(super) fn own_threads(self) -> impl Iterator<Item = &'a ThreadCounters> {
        self.arena.all::<ThreadCounters>().map(|(_, thread, _)| thread)
    }

    pub(super) fn thread_number(self, offset: u32) -> u32 {
        self.arena.get(Link::<ThreadCounters>::at(offset)).map_or(0, |thread| thread.number.load(Relaxed))
    }

    pub fn writers(self) -> impl Iterator<Item = ThreadView> {
        let spare = Some(&self.header.spare_thread).filter(|thread| thread.threads.get() != 0);
        self.own_threads().chain(spare).map(|thread| ThreadView {
            number: thread.number.load(Relaxed),
            tid: thread.tid.load(Relaxed),
            threads: thread.threads.get() as u32,
            untracked: thread.untracked.get(),
            dropped_events: thread.dropped_events.get(),
        })
    }

    pub fn in_progress(self) -> Vec<InProgress> {
        let mut calls = Vec::new();
        let mut waiting_for_names = std::collections::BTreeMap::<u64, Vec<usize>>::new();
        for (thread, current) in
            self.own_threads().flat_map(|thread| thread.current.iter().map(move |call| (thread, call)))
        {
            let (what, subject) = (current.what.get(), current.subject.get() as u64);
            let start = self.timestamp(current.start.get());
            if let (Some(layer), Some(&activity), 1..) = (
                Layer::BUILT_IN.get(usize::from(what as u8)).copied(),
                Activity::ALL.get((what >> 8) as usize),
                start,
            ) {
                let path_address = (activity == Activity::Path).then_some(subject);
                waiting_for_names.entry(subject).or_default().push(calls.len());
                calls.push(InProgress {
                    tid: thread.tid.load(Relaxed),
                    layer,
                    activity,
                    start,
                    file: None,
                    path_address,
                });
            }
        }
        for (file, name) in self.files() {
            for at in waiting_for_names.remove(&file.id()).unwrap_or_default() {
                calls[at].file = Some(name.into());
            }
        }
        calls
    }

    /// Each event, with the number of its thread.
    pub fn events(self) -> impl Iterator<Item = (u32, Event)> {
        self.arena.all::<Events>().flat_map(move |(link, events, room)| {
            let len = room.min(events.len.load(Acquire) as usize);
            let (mut bytes, mut codec) =
                (self.arena.settled_tail(link, len).unwrap_or_default(), Codec::default());
            let thread = self.thread_number(events.thread.load(Relaxed));
            std::iter::from_fn(move || codec.take(&mut bytes)).map(move |event| {
                (
                    thread,
                    Event { start: self.timestamp(event.start), end: self.timestamp(event.end), ..event },
                )
            })
        })
    }
}

//! One thread's way into the state: its lane, its share of memory, and a cache of its sheets.

use std::cell::Cell;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{Relaxed, Release};

use super::arena::{Link, LinkCell, Plain};
use super::entry::Entry;
use super::flow::Flow;
use super::heat::Cursor;
use super::layout::{Activity, Events, File, Lane, Sheet, Untracked};
use super::shortcut::{self, SHORTCUTS, Shortcut};
use super::sums::Sums;
use super::{Need, Span, State};
use crate::trace::{Codec, Event};
use crate::{Direction, Kind, LATENCY_EDGES, Layer};

const CACHE_LINES: usize = 32;
/// A writer takes memory in portions that grow from the first size to the second, in words.
const PORTIONS: (usize, usize) = (128, 1024);

/// What the writer last used for a file and layer.
#[derive(Default)]
pub(super) struct Cached {
    /// The address of the `File` that the caller gave, plus the layer.
    key: Cell<usize>,
    pub(super) id: Cell<u64>,
    pub(super) sheet: Cell<Option<&'static Sheet>>,
    pub(super) flows: [Cell<Option<&'static Flow>>; 2],
    pub(super) condensed: Cell<bool>,
    pub(super) worth_a_log: Cell<bool>,
}

/// Only one call at a time may use a writer: a signal handler that interrupts it needs another.
pub struct Writer {
    pub(super) state: &'static State,
    pub(super) lane: &'static Lane,
    /// `None` if this is the spare lane, which has no sheets.
    lane_link: Option<Link<Lane>>,
    /// The offset and length of the writer's free memory.
    portion: Cell<(u32, usize)>,
    next_portion: Cell<usize>,
    heat: [Cell<Cursor>; Layer::ALL.len()],
    cache: [Cached; CACHE_LINES],
    pub(super) sums: Sums,
    /// By descriptor and direction.
    pub(super) shortcuts: [[Shortcut; 2]; SHORTCUTS],
    // Copies of the state's, to spare the hot path a pointer.
    pub(super) latency_edges: [i64; LATENCY_EDGES.len()],
    traces: bool,
    events: Cell<Option<(&'static Events, &'static [AtomicU8])>>,
    codec: std::cell::UnsafeCell<Codec>,
}

impl Writer {
    pub fn new(state: &'static State, tid: u32) -> Self {
        let own =
            state.reserve(Lane::WORDS, Need::Essential).and_then(|room| state.arena.claim(room, Lane::WORDS));
        let writer = Self {
            state,
            lane: own.map_or(&state.header.spare_lane, |(_, lane)| lane),
            lane_link: own.map(|(link, _)| link),
            portion: Cell::default(),
            next_portion: Cell::new(PORTIONS.0),
            heat: Default::default(),
            cache: Default::default(),
            sums: Sums::default(),
            shortcuts: Default::default(),
            latency_edges: state.latency_edges,
            traces: state.options.trace,
            events: Cell::default(),
            codec: Default::default(),
        };
        writer.lane.number.store(state.header.lanes.add_shared(1) as u32, Relaxed);
        writer.hand_to(tid);
        writer
    }

    /// Passes the lane on to a new thread, after the previous one has ended.
    pub fn hand_to(&self, tid: u32) {
        self.lane.tid.store(tid, Relaxed);
        self.lane.threads.add(1);
        self.lane.current.iter().for_each(|current| current.start.set(0));
    }

    /// Marks this as a second writer of `first`'s thread, for its signal handlers.
    pub fn assist(&self, first: &Writer) {
        self.lane.number.store(first.lane.number.load(Relaxed), Relaxed);
        self.lane.threads.set(0);
    }

    #[inline]
    pub fn state(&self) -> &'static State {
        self.state
    }

    /// Whether each call is recorded, and so must be timed.
    #[inline]
    pub fn traces(&self) -> bool {
        self.traces
    }

    /// The file or dataset of that name, or `<condensed>` if there is no room for it. The last `member_len`
    /// bytes of a dataset's name are not its file's. `kind` is asked only if the name is new, and may decline.
    #[inline]
    pub fn file(
        &self,
        name: &[u8],
        member_len: u32,
        kind: impl FnOnce() -> Option<Kind>,
    ) -> Option<&'static File> {
        let (state, mut declined) = (self.state, false);
        let create = || {
            let kind = kind();
            declined = kind.is_none();
            let (kind, room) = (kind?, self.room(File::words(name.len()), Need::NewFile)?);
            File::create(&state.arena, room, state.options.id, name, member_len, kind).map(|(link, _)| link)
        };
        state.intern(name, create).or_else(|| (!declined).then(|| self.condensed()))
    }

    /// `file` may belong to an earlier state of this process or of its parent. `nested` tells that the call was
    /// made inside a call of a higher layer.
    #[inline(always)]
    pub fn entry(&self, file: &'static File, layer: Layer, nested: bool) -> Entry<'_> {
        let key = shortcut::key(file, layer);
        let cached = &self.cache[(key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 59) % CACHE_LINES];
        if cached.key.get() != key {
            self.refill(cached, file, layer, key);
        }
        Entry { writer: self, cached, file, layer, nested }
    }

    #[inline(never)]
    fn refill(&self, cached: &Cached, given: &'static File, layer: Layer, key: usize) {
        // A jump out of a signal handler may end this anywhere, so the key is set last.
        cached.key.set(0);
        let mut file = given;
        if given.state.load(Relaxed) != self.state.options.id {
            file = self
                .file(given.name(), given.member_len.load(Relaxed), || Some(given.kind()))
                .unwrap_or(given);
            given.alignment().inspect(|&bytes| file.set_alignment(bytes));
        }
        self.point(cached, file, layer);
        if cached.sheet.get().is_none() {
            self.condense(cached, layer);
        }
        cached.key.set(key);
    }

    fn point(&self, cached: &Cached, file: &'static File, layer: Layer) {
        let condensed = file.kind() == Kind::Condensed;
        let need = if condensed { Need::Essential } else { Need::Detail };
        cached.flows.iter().for_each(|flow| flow.set(None));
        cached.id.set(file.id());
        cached.condensed.set(condensed);
        cached.worth_a_log.set(file.kind().is_programs());
        cached.sheet.set(self.sheet(file, layer, need));
    }

    /// Makes the entry count into `<condensed>`, because its own file can't have more memory.
    #[cold]
    pub(super) fn condense(&self, cached: &Cached, layer: Layer) {
        // The file's own sheet still serves whatever it has room for, so the next call looks again.
        cached.key.set(0);
        self.point(cached, self.condensed(), layer);
    }

    fn condensed(&self) -> &'static File {
        self.state.header.full.set_once(1);
        self.state.condensed
    }

    fn sheet(&self, file: &File, layer: Layer, need: Need) -> Option<&'static Sheet> {
        let (arena, lane) = (&self.state.arena, self.lane_link?.offset());
        let (mut last, mut fresh) = (&file.sheets, None);
        loop {
            while let Some(link) = last.get() {
                let sheet = arena.get(link)?;
                if sheet.lane.load(Relaxed) == lane && sheet.layer.load(Relaxed) == layer as u8 {
                    return Some(sheet);
                }
                last = &sheet.next;
            }
            let (link, sheet) = fresh.or_else(|| self.allocate::<Sheet>(need))?;
            sheet.lane.store(lane, Relaxed);
            sheet.layer.store(layer as u8, Relaxed);
            // Appending keeps the older sheets in reach even if the newest never reaches the state's file.
            if last.set_if_empty(link) {
                return Some(sheet);
            }
            fresh = Some((link, sheet));
        }
    }

    /// Shows a call as in progress. `subject` is a file's id, or for [`Activity::Path`] the path's address.
    #[inline(always)]
    pub fn begin(&self, layer: Layer, activity: Activity, subject: u64, start: i64) {
        let current = &self.lane.current[usize::from(!layer.is_lowest())];
        current.subject.set(subject as i64);
        current.what.set((activity as i64) << 8 | layer as i64);
        current.start.set(start);
    }

    #[inline(always)]
    pub fn end(&self, layer: Layer) {
        self.lane.current[usize::from(!layer.is_lowest())].start.set(0);
    }

    #[inline(always)]
    pub fn untracked_data(&self, kind: Untracked, direction: Direction, bytes: i64) {
        let [_, reads, writes, read, written] = &self.lane.untracked[kind as usize];
        direction.pick(reads, writes).add(1);
        direction.pick(read, written).add(bytes);
    }

    pub fn untracked_open(&self, kind: Untracked) {
        self.lane.untracked[kind as usize][0].add(1);
    }

    #[inline(always)]
    pub(super) fn heat(&self, layer: Layer, direction: Direction, bytes: i64, span: Span) {
        if !self.heat[layer as usize].get().add(direction, bytes, span) {
            self.heat_new_bin(layer, direction, bytes, span);
        }
    }

    #[cold]
    fn heat_new_bin(&self, layer: Layer, direction: Direction, bytes: i64, span: Span) {
        let state = self.state;
        // Being rare and regular, this is also the moment to refine the clock's rate for a reader after a kill.
        state.calibrate();
        let heat =
            self.lane_link.and_then(|_| self.part_for(&self.lane.heat[layer as usize], Need::Essential));
        if let Some(heat) = heat {
            let cursor = heat.add(direction, bytes, span, state.options.origin.0, state.heat_bin_ticks);
            self.heat[layer as usize].set(cursor);
        }
    }

    #[inline(never)]
    #[allow(unsafe_code)]
    pub(super) fn trace(&self, event: &Event) {
        // SAFETY: a writer serves one call at a time, and this is the only use of the codec.
        let codec = unsafe { &mut *self.codec.get() };
        let has_room = |(events, bytes): &(&Events, &[AtomicU8])| {
            events.len.load(Relaxed) as usize + Codec::MAX_LEN <= bytes.len()
        };
        // Taken for the time being, so that after a jump out of here the next event starts a new run.
        let Some((events, bytes)) = self.events.take().filter(has_room).or_else(|| self.new_events(codec))
        else {
            return self.lane.dropped_events.add(1);
        };
        let mut len = events.len.load(Relaxed) as usize;
        codec.put(event, &mut |byte| {
            bytes[len].store(byte, Relaxed);
            len += 1;
        });
        events.len.store(len as u32, Release);
        self.events.set(Some((events, bytes)));
    }

    #[cold]
    fn new_events(&self, codec: &mut Codec) -> Option<(&'static Events, &'static [AtomicU8])> {
        let (arena, words) = (&self.state.arena, PORTIONS.1);
        // Room is never given back, so one refusal is final.
        let lane = self.lane_link.filter(|_| self.lane.dropped_events.get() == 0)?;
        let (link, events) = arena.claim::<Events>(self.state.reserve(words, Need::Trace)?, words)?;
        events.lane.store(lane.offset(), Relaxed);
        *codec = Codec::default();
        Some((events, arena.tail(link, (words - Events::WORDS) * 8)?))
    }

    /// What `link` leads to, allocated on first use.
    #[inline(always)]
    pub(super) fn part_for<T: Plain>(&self, link: &LinkCell<T>, need: Need) -> Option<&'static T> {
        match link.get() {
            Some(part) => self.state.arena.get(part),
            None => self.allocate(need).map(|(part, body)| (link.set(part), body).1),
        }
    }

    #[inline(never)]
    fn allocate<T: Plain>(&self, need: Need) -> Option<(Link<T>, &'static T)> {
        self.state.arena.claim(self.room(T::WORDS, need)?, T::WORDS)
    }

    fn room(&self, words: usize, need: Need) -> Option<u32> {
        let state = self.state;
        let (start, len) = self.portion.get();
        if words <= len {
            self.portion.set((start + words as u32, len - words));
            return Some(start);
        }
        // Portions are for times of plenty: what is in one is no longer rationed.
        let portion = self.next_portion.get();
        if words <= portion / 2
            && state.header.full.get() == 0
            && let Some(start) = state.reserve(portion, Need::NewFile)
        {
            self.next_portion.set((portion * 2).min(PORTIONS.1));
            self.portion.set((start + words as u32, portion - words));
            return Some(start);
        }
        state.reserve(words, need).or_else(|| (state.header.full.set_once(1), None).1)
    }
}

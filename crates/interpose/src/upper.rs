//! What the wrappers of MPI-IO, HDF5 and PnetCDF count through, and what links their calls to those below.

use std::cell::Cell;

use iotrace_counters::state::{Access, Activity, File, Place, Span};
use iotrace_counters::{Counter, Direction, Kind, Layer, Tallied};

use crate::names::{self, Named};
use crate::thread::Slot;
use crate::{arch, clock, guard, process, thread};

/// The libraries that this thread is inside of.
pub(crate) struct Nesting {
    /// A bit for each library.
    inside: Cell<u8>,
    in_runtime: Cell<bool>,
    /// By library: the stack pointer of its outermost call.
    stacks: [Cell<usize>; 3],
    /// Calls and bytes of the lowest layers inside any library, by direction.
    inner: [[Cell<i64>; 2]; 2],
}

const MPI: usize = 0;

#[inline(always)]
fn library_of(layer: Layer) -> usize {
    match layer {
        Layer::H5f | Layer::H5d => 1,
        Layer::PnetcdfFile | Layer::PnetcdfVar => 2,
        Layer::MpiIo | Layer::Posix | Layer::Stdio => MPI,
    }
}

impl Nesting {
    /// Whether a call of `layer` would be inside one of a higher layer.
    #[inline(always)]
    pub(crate) fn is_below(&self, layer: Layer) -> bool {
        match layer {
            Layer::Posix | Layer::Stdio => self.inside.get() != 0,
            Layer::MpiIo => self.inside.get() & !(1 << MPI) != 0,
            _ => false,
        }
    }

    pub(crate) fn in_runtime(&self) -> bool {
        self.in_runtime.get()
    }

    pub(crate) fn in_mpi_io(&self) -> bool {
        self.inside.get() & 1 << MPI != 0
    }

    /// Credits a read or write of the lowest layers to the calls that it is inside of.
    #[inline(always)]
    pub(crate) fn add_inner(&self, direction: Direction, bytes: i64) {
        if self.inside.get() != 0 {
            let [calls, total] = &self.inner[direction as usize];
            calls.set(calls.get() + 1);
            total.set(total.get().wrapping_add(bytes));
        }
    }

    #[inline(always)]
    fn inner(&self) -> [[i64; 2]; 2] {
        self.inner.each_ref().map(|counts| counts.each_ref().map(Cell::get))
    }
}

/// Makes a real call that starts or stops MPI. Files that are first touched in it are the runtime's own.
pub(crate) fn runtime<R>(real: impl FnOnce() -> R) -> R {
    process::wake();
    let before = set_runtime(true);
    let result = real();
    set_runtime(before);
    result
}

/// For the part of a real call that is the runtime's. Returns how it was before.
pub(crate) fn set_runtime(inside: bool) -> bool {
    thread::local().nesting.in_runtime.replace(inside)
}

/// A file or dataset. It stays valid for ever, also across `fork`.
#[derive(Clone, Copy)]
pub(crate) struct Target(&'static File);

impl Target {
    pub(crate) fn name(self) -> &'static [u8] {
        self.0.name()
    }
}

/// `None` if the file is excluded or nothing is traced.
pub(crate) fn file(path: &[u8]) -> Option<Target> {
    match thread::counting(|slot| names::resolve(slot, libc::AT_FDCWD, path))? {
        Named::File(file) => Some(Target(file)),
        Named::Untracked(_) => None,
    }
}

/// The dataset or variable at `path` in `file`.
pub(crate) fn member(file: Target, path: &[u8]) -> Option<Target> {
    if file.0.kind() == Kind::Condensed {
        return Some(file);
    }
    thread::counting(|slot| names::member(slot, file.0, path))?.map(Target)
}

/// A name as MPI-IO takes it, without a prefix such as `ufs:` that chooses the file system.
pub(crate) fn without_file_system(name: &[u8]) -> &[u8] {
    const DRIVERS: &str = "beegfs daos gpfs ime lustre nfs panfs pvfs2 quobyte testfs ufs xfs";
    let path = DRIVERS.split(' ').find_map(|driver| name.strip_prefix(driver.as_bytes())?.strip_prefix(b":"));
    // Open MPI's own I/O layer knows no prefixes, and makes a file of the whole name.
    path.filter(|_| rustix::fs::lstat(name).is_err()).unwrap_or(name)
}

/// Whether calls are being counted.
#[inline]
pub(crate) fn is_on() -> bool {
    thread::slot().is_some()
}

/// A size as a counter holds it.
#[inline]
pub(crate) fn signed(size: u64) -> i64 {
    size.try_into().unwrap_or(i64::MAX)
}

/// Makes the real call. Unless it lies inside another of the same library, `count` then gets its result.
#[inline]
pub(crate) fn timed<T: Copy>(
    layer: Layer,
    target: Option<Target>,
    real: impl FnOnce() -> T,
    count: impl FnOnce(T, Ended),
) -> T {
    let Some(call) = Call::begin(layer, target) else { return real() };
    let result = real();
    let ended = call.end();
    guard::contained(|| count(result, ended));
    result
}

/// A real call in progress. Dropping it, as an exception does, counts nothing.
pub(crate) struct Call {
    slot: &'static Slot,
    layer: Layer,
    start: i64,
    inner: [[i64; 2]; 2],
}

impl Call {
    /// `None` if nothing is traced, or the library is calling itself: then only forward.
    #[inline(always)]
    pub(crate) fn begin(layer: Layer, target: Option<Target>) -> Option<Self> {
        let (nesting, library, stack) = (&thread::local().nesting, library_of(layer), arch::stack_pointer());
        // An outer call that is no deeper in the stack than this one was left by `longjmp`.
        if nesting.inside.get() & 1 << library != 0 && stack < nesting.stacks[library].get() {
            return None;
        }
        let slot = thread::slot()?;
        nesting.stacks[library].set(stack);
        nesting.inside.set(nesting.inside.get() | 1 << library);
        let start = clock::now();
        slot.writer.begin(layer, Activity::Library, target.map_or(0, |target| target.0.id()), start);
        Some(Self { slot, layer, start, inner: nesting.inner() })
    }

    #[inline(always)]
    pub(crate) fn end(self) -> Ended {
        let (span, mut inner) =
            (Span { start: self.start, end: clock::now() }, thread::local().nesting.inner());
        for (after, before) in inner.as_flattened_mut().iter_mut().zip(self.inner.as_flattened()) {
            *after = after.wrapping_sub(*before);
        }
        Ended { layer: self.layer, span, inner: Cell::new(inner) }
    }
}

impl Drop for Call {
    #[inline(always)]
    fn drop(&mut self) {
        let inside = &thread::local().nesting.inside;
        inside.set(inside.get() & !(1 << library_of(self.layer)));
        self.slot.writer.end(self.layer);
    }
}

/// A real call that has returned.
#[derive(Clone)]
pub(crate) struct Ended {
    layer: Layer,
    span: Span,
    /// Goes to the first record that the call is counted in.
    inner: Cell<[[i64; 2]; 2]>,
}

impl Ended {
    /// The same call, to be counted in the library's other layer.
    pub(crate) fn in_layer(self, layer: Layer) -> Self {
        Self { layer, ..self }
    }

    pub(crate) fn ticks(&self) -> i64 {
        self.span.ticks()
    }

    /// For a call that served several records: the part of it from `from` to `to` of `whole`.
    pub(crate) fn part(&self, from: i64, to: i64, whole: i64) -> Self {
        let share =
            |amount: i64, at: i64| (i128::from(amount) * i128::from(at) / i128::from(whole.max(1))) as i64;
        let [start, end] = [from, to].map(|at| self.span.start + share(self.span.ticks(), at));
        let inner = self.inner.get().map(|counts| counts.map(|count| share(count, to) - share(count, from)));
        Self { layer: self.layer, span: Span { start, end }, inner: Cell::new(inner) }
    }

    #[inline(always)]
    pub(crate) fn record(&self, target: Target, describe: impl FnOnce(Entry<'_>)) {
        thread::counting(|slot| {
            let entry = slot.entry(target.0, self.layer);
            if target.0.kind().is_programs() {
                slot.writer.state().mark_active();
            }
            for (direction, [calls, bytes]) in Direction::BOTH.into_iter().zip(self.inner.take()) {
                entry.count(direction.inner_calls(), calls);
                entry.count(direction.inner_bytes(), bytes);
            }
            describe(Entry { entry, span: self.span });
        });
    }
}

/// Says what one call did to one file or dataset.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    entry: iotrace_counters::state::Entry<'a>,
    span: Span,
}

impl Entry<'_> {
    pub(crate) fn open(self) {
        self.entry.open(self.span);
    }

    pub(crate) fn close(self) {
        self.entry.close(self.span);
    }

    pub(crate) fn meta(self) {
        self.entry.meta(self.span);
    }

    pub(crate) fn sync(self) {
        self.entry.sync(self.span);
    }

    /// `kind` is one of the `FAILED_` counters.
    pub(crate) fn failed(self, kind: Counter) {
        self.entry.failed(kind, self.span);
    }

    /// Time spent on data that another call is counted for.
    pub(crate) fn wait(self, direction: Direction) {
        self.entry.wait(direction, self.span);
    }

    #[inline]
    pub(crate) fn data(self, direction: Direction, bytes: i64) {
        self.data_at(direction, bytes, None);
    }

    /// The byte `offset` goes to the trace alone.
    pub(crate) fn data_at(self, direction: Direction, bytes: i64, offset: Option<i64>) {
        let place = offset.map(|offset| Place { offset, buffer: 0 });
        self.entry.data(Access { direction, bytes, span: Some(self.span), place });
    }

    #[inline]
    pub(crate) fn shaped(self, direction: Direction, bytes: i64, shape: &[i64; Tallied::SHAPE_LEN]) {
        self.data(direction, bytes);
        self.entry.shape(bytes, shape);
    }

    /// Merges `value` into a counter by its rule. Times and timestamps are taken from [`span`](Self::span).
    #[inline]
    pub(crate) fn count(self, counter: Counter, value: i64) {
        self.entry.count(counter, value);
    }

    /// When the call started and ended, in the ticks that [`count`](Self::count) takes.
    #[inline]
    pub(crate) fn span(self) -> Span {
        self.span
    }
}

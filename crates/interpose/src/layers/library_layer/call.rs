//! Times a real call of a library.

use std::cell::Cell;

use iotrace_counters::{Activity, Layer};
use iotrace_live::state::Span;

use super::entry::CallEntry;
use super::target::Target;
use crate::process::nesting::INNER;
use crate::process::{Slot, counting, nesting};
use crate::sys::{arch, clock, guard};

/// Makes the real call. Unless it lies inside another of the same library, `count` then gets its result.
#[inline]
pub(crate) fn timed<T: Copy>(
    layer: Layer,
    target: Option<Target>,
    real: impl FnOnce() -> T,
    count: impl FnOnce(T, FinishedCall),
) -> T {
    let Some(call) = Call::begin(layer, target) else { return real() };
    let result = real();
    let ended = call.end();
    guard::isolated(|| count(result, ended));
    result
}

/// A real call in progress. Dropping it, as an exception does, counts nothing.
pub(crate) struct Call {
    slot: &'static Slot,
    layer: Layer,
    start: i64,
    inner: [i64; INNER.len()],
}

impl Call {
    /// `None` if nothing is traced, or the library is calling itself: then only forward.
    #[inline(always)]
    pub(crate) fn begin(layer: Layer, target: Option<Target>) -> Option<Self> {
        Self::begin_at(arch::stack_pointer(), layer, target)
    }

    /// `stack` is the stack pointer of the function that will make the real call.
    #[inline(always)]
    pub(crate) fn begin_at(stack: usize, layer: Layer, target: Option<Target>) -> Option<Self> {
        let (slot, nesting) = (counting::slot()?, nesting::current());
        if !nesting.enter(layer, stack) {
            return None;
        }
        let start = clock::now();
        slot.writer.begin(layer, Activity::Library, target.map_or(0, |target| target.id()), start);
        Some(Self { slot, layer, start, inner: nesting.inner() })
    }

    #[inline(always)]
    pub(crate) fn end(&self) -> FinishedCall {
        let (span, mut inner) = (Span { start: self.start, end: clock::now() }, nesting::current().inner());
        for (after, before) in inner.iter_mut().zip(&self.inner) {
            *after = after.wrapping_sub(*before);
        }
        nesting::current().replace_inner_ticks(inner[INNER.len() - 1], span.ticks());
        self.leave();
        FinishedCall { layer: self.layer, span, inner: Cell::new(inner) }
    }

    #[inline(always)]
    fn leave(&self) {
        nesting::current().leave(self.layer);
        self.slot.writer.end(self.layer);
    }
}

impl Drop for Call {
    #[inline(always)]
    fn drop(&mut self) {
        self.leave();
    }
}

/// A real call that has returned.
#[derive(Clone)]
pub(crate) struct FinishedCall {
    layer: Layer,
    span: Span,
    /// Goes to the first record that the call is counted in.
    inner: Cell<[i64; INNER.len()]>,
}

impl FinishedCall {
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
        let inner = self.inner.get().map(|count| share(count, to) - share(count, from));
        Self { layer: self.layer, span: Span { start, end }, inner: Cell::new(inner) }
    }

    #[inline(always)]
    pub(crate) fn record(&self, target: Target, describe: impl FnOnce(CallEntry<'_>)) {
        counting::with_slot(|slot| {
            let entry = slot.entry(target, self.layer);
            entry.mark_active();
            INNER.into_iter().zip(self.inner.take()).for_each(|(counter, count)| entry.count(counter, count));
            describe(CallEntry { entry, span: self.span });
        });
    }
}

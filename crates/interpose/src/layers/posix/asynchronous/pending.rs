//! The requests that have been submitted and whose results the program has not asked for yet.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI64, AtomicU64, AtomicUsize};

use iotrace_live::state::Span;
use once_cell::race::OnceRef;

use super::{Operation, Request};
use crate::process::facts::Notice;
use crate::sys::{clock, pages};

const CAPACITY: usize = 16 << 10;
const PROBES: usize = 64;
const FREE: u64 = 0;
const CLAIMED: u64 = 1;

pub(super) static UNSEEN: Notice = Notice::blind_spot(
    "asynchronous",
    "Some asynchronous requests could not be followed to their results, and are not counted.",
);

static TABLE: OnceRef<'static, [Row; CAPACITY]> = OnceRef::new();
static COUNT: AtomicUsize = AtomicUsize::new(0);

struct Row {
    /// Acquire and release hand the other fields from the submitting thread to the one that takes the result.
    key: AtomicU64,
    fields: [AtomicI64; 5],
}

/// Stands for a request's control block and the program's tag for it.
#[derive(Clone, Copy)]
pub(super) struct RequestKey(u64);

impl RequestKey {
    pub(super) fn new(block: usize, tag: u64) -> Self {
        let words = [block as u64, tag].map(u64::to_le_bytes);
        Self(xxhash_rust::xxh3::xxh3_64(words.as_flattened()).max(CLAIMED + 1))
    }

    /// Takes the first of this key's rows that holds `held`.
    fn take_row(self, table: &'static [Row; CAPACITY], held: u64) -> Option<&'static Row> {
        let mut rows = (0..PROBES).map(|step| &table[(self.0 as usize).wrapping_add(step) % CAPACITY]);
        rows.find(|row| {
            row.key.load(Relaxed) == held && row.key.compare_exchange(held, CLAIMED, Acquire, Relaxed).is_ok()
        })
    }

    pub(super) fn submit(self, request: Request) {
        let table = TABLE.get_or_try_init(|| {
            // SAFETY: the mapping is large enough and lives for ever, and zeroes are valid rows.
            pages::map(size_of::<[Row; CAPACITY]>()).map(|at| unsafe { &*at.cast() }).ok_or(())
        });
        let Some(row) = table.ok().and_then(|table| self.take_row(table, FREE)) else {
            return UNSEEN.note();
        };
        let values = [
            request.fd.into(),
            request.operation as i64,
            request.offset,
            request.buffer as i64,
            clock::now(),
        ];
        row.fields.iter().zip(values).for_each(|(field, value)| field.store(value, Relaxed));
        COUNT.fetch_add(1, Relaxed);
        row.key.store(self.0, Release);
    }

    /// Counts the request, unless that has been done. `result` is as for [`Request::count`].
    pub(super) fn finish(self, result: i64) {
        if let Some((request, start)) = self.withdraw() {
            request.count(Span { start, end: clock::now() }, result);
        }
    }

    /// Forgets the request, and returns it with the time of its submission.
    pub(super) fn withdraw(self) -> Option<(Request, i64)> {
        let row = self.take_row(TABLE.get()?, self.0)?;
        let [fd, operation, offset, buffer, start] = row.fields.each_ref().map(|field| field.load(Relaxed));
        row.key.store(FREE, Release);
        COUNT.fetch_sub(1, Relaxed);
        let operation =
            [Operation::Read, Operation::Write, Operation::Sync, Operation::DataSync][operation as usize % 4];
        Some((Request { fd: fd as i32, operation, offset, buffer: buffer as usize }, start))
    }
}

/// At exit: says so in the log if results were never asked for, or were taken where we can't see it.
pub(crate) fn note_unfinished() {
    if COUNT.load(Relaxed) != 0 {
        UNSEEN.note();
    }
}

//! Asynchronous I/O. A request is counted when the program learns its result, and is timed from its submission.

mod kernel;
mod pending;
mod posix;
mod uring;

use std::ffi::c_int;

use iotrace_counters::{Counter, Direction, Layer};
use iotrace_live::state::Span;

use super::call::Effect;
use super::data::{Offset, Transfer};
use crate::process::{CountedAs, counting, names};

pub(super) use kernel::by_number;
pub(crate) use pending::note_unfinished;
pub(crate) use uring::divert_other_liburings;

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Read,
    Write,
    Sync,
    DataSync,
}

#[derive(Clone, Copy)]
struct Request {
    fd: c_int,
    operation: Operation,
    /// -1 for the descriptor's own offset.
    offset: i64,
    buffer: usize,
}

impl Request {
    /// `result` is the bytes moved, or a negated error number.
    fn count(self, span: Span, result: i64) {
        let Some(found) = names::lookup(self.fd) else { return };
        let error = -result.min(0) as c_int;
        let transfer = |direction| {
            let offset = if self.offset == -1 { Offset::Current } else { Offset::At(self.offset) };
            let outcome = if error == 0 { Ok(result) } else { Err(error) };
            let transfer = Transfer { fd: self.fd, direction, offset, buffer: self.buffer };
            transfer.count_as(Counter::ASYNC_CALLS, found, span, outcome);
        };
        let sync = |counter| {
            if let (_, CountedAs::File(file)) = found {
                counting::with_slot(|slot| {
                    Effect::Sync(counter).count(slot.entry(file, Layer::POSIX), span, error)
                });
            }
        };
        match self.operation {
            Operation::Read => transfer(Direction::Read),
            Operation::Write => transfer(Direction::Write),
            Operation::Sync => sync(Counter::FSYNCS),
            Operation::DataSync => sync(Counter::FDSYNCS),
        }
    }
}

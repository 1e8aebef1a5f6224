//! Every read and write: blocking, non-blocking and split, each with `int` and with large counts.

use std::ffi::{c_int, c_void};

use iotrace_counters::Direction::{self, Read, Write};
use iotrace_counters::{Counter, Layer};

use super::api::{Mpi, SUCCESS, Statuses};
use super::handle::Handle;
use super::pending::{Posted, Transfer, TransferKey};
use super::status::Status;
use super::wrap_mpi;
use crate::layers::library_layer::{self, Call, CallEntry, Target};
use crate::sys::{arch, guard};

/// Each row stands for a read and a write, and for their `_c` forms. `[offset]` marks those that take one.
macro_rules! transfers {
    ($($style:ident $prefix:literal _ $suffix:literal $at:tt $collective:literal;)*) => {$(
        transfers!(@sizes $style, concat!("File_", $prefix, "read", $suffix), Read, $at, $collective);
        transfers!(@sizes $style, concat!("File_", $prefix, "write", $suffix), Write, $at, $collective);
    )*};
    (@sizes $style:ident, $name:expr, $($rest:tt)*) => {
        transfers!(@$style $name, c_int, $($rest)*);
        transfers!(@$style concat!($name, "_c"), i64, $($rest)*);
    };
    (@blocking $($row:tt)*) => {
        transfers!(@export $($row)*, [status: Statuses] |args, real| blocking(&args, status, real));
    };
    (@posted $($row:tt)*) => {
        transfers!(@export $($row)*, [request: *mut Handle] |args, real| {
            post(&args, &|mpi| TransferKey::Request(mpi.handle_in(request, 0)), &|| real(request))
        });
    };
    (@split $($row:tt)*) => {
        transfers!(@export $($row)*, [] |args, real| post(&args, &|_| TransferKey::Split(args.file), &real));
    };
    // In the body, `real` takes only the last argument, if the style has one.
    (@export $name:expr, $count:ty, $direction:ident, [$($at:ident)?], $collective:literal,
        [$($last:ident: $type:ty)?] |$arguments:ident, $real:ident| $body:expr) => {
        wrap_mpi! {
            $name, (file: Handle, $($at: i64,)? data: *mut c_void, count: $count, datatype: Handle $(, $last: $type)?) => |real| {
                let $real = |$($last: $type)?| real(file, $($at,)? data, count, datatype $(, $last)?);
                let (offset, count) = ([$(Some($at),)? None][0], count.into());
                let $arguments = Arguments { file, offset, count, datatype, direction: $direction, collective: $collective };
                $body
            };
        }
    };
}

// The last column says whether the call is collective.
transfers! {
    blocking ""  _ ""               []       false;
    blocking ""  _ "_at"            [offset] false;
    blocking ""  _ "_shared"        []       false;
    blocking ""  _ "_all"           []       true;
    blocking ""  _ "_at_all"        [offset] true;
    blocking ""  _ "_ordered"       []       true;
    posted   "i" _ ""               []       false;
    posted   "i" _ "_at"            [offset] false;
    posted   "i" _ "_shared"        []       false;
    posted   "i" _ "_all"           []       true;
    posted   "i" _ "_at_all"        [offset] true;
    split    ""  _ "_all_begin"     []       true;
    split    ""  _ "_at_all_begin"  [offset] true;
    split    ""  _ "_ordered_begin" []       true;
}

/// The arguments that all reads and writes have.
struct Arguments {
    file: Handle,
    /// In the units of the file's view.
    offset: Option<i64>,
    count: i64,
    datatype: Handle,
    direction: Direction,
    collective: bool,
}

impl Arguments {
    /// Counts the call as one of `kinds`, by direction, and its datatype.
    ///
    /// # Safety
    /// MPI must just have accepted the call.
    #[inline(always)]
    unsafe fn count(&self, mpi: &Mpi, target: Target, entry: CallEntry, kinds: [Counter; 2]) -> Transfer {
        let Self { direction, collective, .. } = *self;
        entry.count(kinds[direction as usize], 1);
        // SAFETY: the caller's promise.
        let size = unsafe { mpi.datatype(self.datatype) }.map_or(0, |datatype| {
            datatype.combiner.inspect(|&combiner| entry.count(combiner, 1));
            let extents = direction.pick(Counter::EXTENT_READ, Counter::EXTENT_WRITE);
            entry.count(extents.at(datatype.extent_bin()), 1);
            datatype.size
        });
        let offset = self
            .offset
            .filter(|_| entry.is_traced())
            .and_then(|at| mpi.files.get(self.file)?.view?.byte_at(at));
        Transfer { target, direction, collective, offset, requested: size.saturating_mul(self.count).max(0) }
    }
}

/// Each frame that spans a system call costs a mispredicted return. So the real call is made right in the wrapper, and
/// only what comes before and after it is shared.
///
/// # Safety
/// `args` and `status` must be the arguments of `real`.
#[inline(always)]
unsafe fn blocking(args: &Arguments, status: Statuses, real: impl FnOnce(Statuses) -> c_int) -> c_int {
    let mut spare = Status::default();
    let Some(started) = &Blocking::begin(arch::stack_pointer(), args.file, status, &mut spare) else {
        return real(status);
    };
    let code = real(started.status);
    // SAFETY: as the caller promises.
    unsafe { started.count(args, code) };
    code
}

/// A blocking transfer in progress.
struct Blocking {
    mpi: &'static Mpi,
    target: Target,
    status: Statuses,
    call: Call,
}

impl Blocking {
    #[inline(never)]
    fn begin(stack: usize, file: Handle, status: Statuses, spare: &mut Status) -> Option<Self> {
        let (mpi, target) = Mpi::with_file(file)?;
        let status = mpi.status_or(status, spare);
        Some(Self { mpi, target, status, call: Call::begin_at(stack, Layer::MPI_IO, Some(target))? })
    }

    /// # Safety
    /// The call with `args` has just returned `code`.
    #[inline(never)]
    unsafe fn count(&self, args: &Arguments, code: c_int) {
        let (&Self { mpi, target, status, .. }, ended) = (self, self.call.end());
        let describe = |entry: CallEntry| {
            let kinds = match args.collective {
                _ if code != SUCCESS => return entry.failed(args.direction.failed()),
                true => [Counter::COLL_READS, Counter::COLL_WRITES],
                false => [Counter::INDEP_READS, Counter::INDEP_WRITES],
            };
            // SAFETY: the call succeeded.
            unsafe {
                let transfer = args.count(mpi, target, entry, kinds);
                transfer.count_bytes(entry, mpi.bytes_moved(status, transfer.requested));
            }
        };
        guard::isolated(|| ended.record(target, describe));
    }
}

/// Starts a transfer that another call completes. `key` is asked only after success.
///
/// # Safety
/// `args` must be the arguments of `real`.
#[inline(never)]
unsafe fn post(args: &Arguments, key: &dyn Fn(&Mpi) -> TransferKey, real: &dyn Fn() -> c_int) -> c_int {
    let Some((mpi, target)) = Mpi::with_file(args.file) else { return real() };
    library_layer::timed(Layer::MPI_IO, Some(target), real, |code, ended| {
        if code != SUCCESS {
            return ended.record(target, |entry| entry.failed(args.direction.failed()));
        }
        let (key, mut transfer) = (key(mpi), None);
        let kinds = match key {
            TransferKey::Request(_) => [Counter::NB_READS, Counter::NB_WRITES],
            TransferKey::Split(_) => [Counter::SPLIT_READS, Counter::SPLIT_WRITES],
        };
        // SAFETY: the call succeeded.
        ended.record(target, |entry| transfer = Some(unsafe { args.count(mpi, target, entry, kinds) }));
        if let Some(transfer) = transfer {
            mpi.pending.put(key, Posted { transfer, call: ended });
        }
    })
}

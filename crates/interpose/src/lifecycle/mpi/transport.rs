//! The reduction's transport: a communicator of our own, on which no wait is endless and no error fatal.
//!
//! MPI may yet complete a request that we gave up on, so whatever such a request refers to is never freed.

use std::ffi::c_int;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use iotrace_live::reduce::{Lost, MAX_MESSAGE_LEN, Transport};

use crate::layers::mpi::{Handle, Mpi, Status, ok};

/// What a step may take when all ranks are known to have arrived.
const PROMPT: Duration = Duration::from_secs(30);
/// What a message may take, which includes rank 0's writing of the log.
const PATIENCE: Duration = Duration::from_secs(300);
const TAG: c_int = 0;

/// Set by our error handler, after which MPICH 5.0.2 returns success.
static HAS_FAILED: AtomicBool = AtomicBool::new(false);

/// Why the ranks did not get together.
pub(super) enum MeetingError {
    Absent,
    Refused,
}

pub(super) struct Ranks {
    mpi: &'static Mpi,
    comm: Handle,
    rank: u32,
    size: u32,
    patience: Duration,
}

impl Ranks {
    /// Waits up to `limit` for every rank to call this too.
    ///
    /// Only non-blocking collectives are used on the program's communicator: they can't match a message or a
    /// blocking collective of a rank that lacks the library.
    pub(super) fn meet(
        mpi: &'static Mpi,
        rank: u32,
        size: u32,
        limit: Duration,
    ) -> Result<Self, MeetingError> {
        let (prompt, patience) = (limit.min(PROMPT), limit.max(PATIENCE));
        if size == 1 {
            return Ok(Self { mpi, comm: mpi.comm_world, rank, size, patience });
        }
        let _errors_returned = ErrorsReturned::on_world(mpi).ok_or(MeetingError::Refused)?;
        // A late rank passes the first barrier even if the others have given up, but then not the second.
        for limit in [limit, prompt] {
            // SAFETY: MPI is initialized, and the request has room.
            finish(mpi, limit, |request| unsafe { (mpi.call.PMPI_Ibarrier)(mpi.comm_world, request) })?;
        }
        let comm: *mut Handle = Box::leak(Box::default());
        // SAFETY: as above; `comm` lives for ever, and is read only once MPI has set it.
        unsafe {
            // MPICH 5 keeps trying for ever if it has run out of communicators.
            let copy = |request| (mpi.call.PMPI_Comm_idup)(mpi.comm_world, comm, request);
            finish(mpi, prompt, copy).map_err(|_| MeetingError::Refused)?;
            Ok(Self { mpi, comm: comm.read(), rank, size, patience })
        }
    }
}

impl Drop for Ranks {
    fn drop(&mut self) {
        if self.size > 1 {
            // SAFETY: the communicator is ours. Freeing one waits for nobody.
            unsafe { (self.mpi.call.PMPI_Comm_free)(&raw mut self.comm) };
        }
    }
}

impl Transport for Ranks {
    fn rank(&self) -> u32 {
        self.rank
    }

    fn size(&self) -> u32 {
        self.size
    }

    async fn send(&self, to: u32, message: Vec<u8>) -> Result<(), Lost> {
        let (Self { mpi, comm, .. }, message) = (self, ManuallyDrop::new(message));
        let (bytes, len) = (message.as_ptr(), message.len() as c_int);
        // SAFETY: the message is freed only when MPI is done with it.
        let start = |request| unsafe {
            (mpi.call.PMPI_Issend)(bytes, len, mpi.byte, to as c_int, TAG, *comm, request)
        };
        finish(mpi, self.patience, start).map_err(|_| Lost(to))?;
        drop(ManuallyDrop::into_inner(message));
        Ok(())
    }

    async fn receive(&self, from: u32) -> Result<Vec<u8>, Lost> {
        let (Self { mpi, comm, .. }, mut message) =
            (self, ManuallyDrop::new(Vec::with_capacity(MAX_MESSAGE_LEN)));
        let (bytes, room) = (message.as_mut_ptr(), MAX_MESSAGE_LEN as c_int);
        // SAFETY: the buffer has that much room, and is read only as far as MPI says that it filled it.
        unsafe {
            let start =
                |request| (mpi.call.PMPI_Irecv)(bytes, room, mpi.byte, from as c_int, TAG, *comm, request);
            let mut status = finish(mpi, self.patience, start).map_err(|_| Lost(from))?;
            message.set_len(mpi.bytes_moved(status.address(), room.into()) as usize);
        }
        Ok(ManuallyDrop::into_inner(message))
    }
}

/// Starts a request and waits up to `limit` for it, taking less of the processor the longer that lasts.
fn finish(
    mpi: &Mpi,
    limit: Duration,
    start: impl FnOnce(*mut Handle) -> c_int,
) -> Result<Status, MeetingError> {
    const EAGER: Duration = Duration::from_millis(20);
    const NAP: Duration = Duration::from_micros(200);
    let (mut request, mut status, mut done) = (Handle::default(), Status::default(), 0);
    let succeeded =
        |code| (!HAS_FAILED.swap(false, Relaxed)).then(|| ok(code)).flatten().ok_or(MeetingError::Refused);
    succeeded(start(&raw mut request))?;
    let started = Instant::now();
    loop {
        // SAFETY: the request is live, and the results have room.
        succeeded(unsafe { (mpi.call.PMPI_Test)(&raw mut request, &raw mut done, status.address()) })?;
        match started.elapsed() {
            _ if done != 0 => return Ok(status),
            waited if waited > limit => return Err(MeetingError::Absent),
            waited if waited > EAGER => thread::sleep(NAP),
            _ => thread::yield_now(),
        }
    }
}

/// While this lives, errors on `MPI_COMM_WORLD` are returned. Communicators copied from it keep that.
struct ErrorsReturned {
    mpi: &'static Mpi,
    programs: Handle,
}

impl ErrorsReturned {
    fn on_world(mpi: &'static Mpi) -> Option<Self> {
        // The headers of the standard ABI disagree on `MPI_ERRORS_RETURN`. This does the same.
        extern "C" fn note() {
            HAS_FAILED.store(true, Relaxed);
        }
        let (mut programs, mut ours) = (Handle::default(), Handle::default());
        // SAFETY: MPI is initialized. A C function may be given more arguments than it takes.
        unsafe {
            ok((mpi.call.PMPI_Comm_get_errhandler)(mpi.comm_world, &raw mut programs))?;
            let lenient = Self { mpi, programs };
            ok((mpi.call.PMPI_Comm_create_errhandler)(note, &raw mut ours))?;
            (mpi.call.PMPI_Comm_set_errhandler)(mpi.comm_world, ours);
            (mpi.call.PMPI_Errhandler_free)(&raw mut ours);
            Some(lenient)
        }
    }
}

impl Drop for ErrorsReturned {
    fn drop(&mut self) {
        // SAFETY: we hold a reference to the program's handler, and give it up here.
        unsafe {
            (self.mpi.call.PMPI_Comm_set_errhandler)(self.mpi.comm_world, self.programs);
            (self.mpi.call.PMPI_Errhandler_free)(&raw mut self.programs);
        }
    }
}

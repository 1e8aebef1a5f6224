//! The start and end of MPI in a process.

mod reduction;
mod transport;

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use iotrace_logfmt::topic;

use crate::layers::mpi::{Handle, MAX_TEXT_LEN, Mpi, SUCCESS, ok, wrap_mpi};
use crate::process::{current, facts, nesting, setup};
use crate::sys::guard;

wrap_mpi! {
    "Init", (count: *mut c_int, arguments: *mut c_void) => |real| start(|| real(count, arguments), join_world);
    "Init_thread", (count: *mut c_int, arguments: *mut c_void, wanted: c_int, given: *mut c_int)
        => |real| start(|| real(count, arguments, wanted, given), join_world);
    "Session_init", (info: Handle, errors: Handle, session: *mut Handle)
        => |real| start(|| real(info, errors, session), |mpi| join_session(mpi, mpi.handle_in(session, 0)));
    "Session_finalize", (session: *mut Handle) => |real| in_runtime(|| real(session));
    "Finalize", () => |real| {
        let code = real();
        nesting::set_runtime(false);
        code
    };
    "Abort", (comm: Handle, code: c_int) => |real| {
        guard::isolated(|| note_abort(code));
        in_runtime(|| real(comm, code))
    };
}

/// Makes a real call that starts or stops MPI. Files that are first touched in it are the runtime's own.
fn in_runtime<R>(real: impl FnOnce() -> R) -> R {
    setup::wake();
    let before = nesting::set_runtime(true);
    let result = real();
    nesting::set_runtime(before);
    result
}

fn start(real: impl FnOnce() -> c_int, join: impl FnOnce(&'static Mpi) -> Option<()>) -> c_int {
    in_runtime(|| {
        let code = real();
        if code == SUCCESS && current::recording().is_some() {
            guard::isolated(|| Mpi::get().map_or_else(note_unknown, join));
        }
        code
    })
}

fn note_unknown() -> Option<()> {
    let text = "This MPI is of no known family, so MPI-IO calls are not counted and ranks are not reduced.";
    facts::note(topic::BLIND_SPOT, b"unknown-mpi", text.as_bytes());
    None
}

fn join_world(mpi: &'static Mpi) -> Option<()> {
    // `MPI_Init` may lead to `PMPI_Init`.
    static JOINED: AtomicBool = AtomicBool::new(false);
    let mut started = 0;
    // SAFETY: this may be asked at any time.
    unsafe { (mpi.call.PMPI_Initialized)(&raw mut started) };
    // A serial library's stand-in for MPI may have taken the call, and left the real one alone.
    (started != 0 && !JOINED.swap(true, Relaxed)).then_some(())?;
    let (rank, size) = mpi.rank_and_size()?;
    become_rank(mpi, rank, size);

    // `MPI_Finalize` deletes the attributes of `MPI_COMM_SELF` newest first, while MPI still works. So this one
    // goes after HDF5's, whose deletion flushes the files that are still open.
    let mut key = 0;
    // SAFETY: MPI is initialized, and the callbacks have the standard's types.
    unsafe {
        ok((mpi.call.PMPI_Comm_create_keyval)(never_copy, on_finalize, &raw mut key, 0))?;
        (mpi.call.PMPI_Comm_set_attr)(mpi.comm_self, key, 0);
        ok((mpi.call.PMPI_Comm_free_keyval)(&raw mut key))
    }
}

unsafe extern "C" fn never_copy(
    _: Handle,
    _: c_int,
    _: usize,
    _: usize,
    _: usize,
    copy: *mut c_int,
) -> c_int {
    // SAFETY: MPI gives room for the answer.
    unsafe { copy.write(0) };
    SUCCESS
}

extern "C" fn on_finalize(_: Handle, _: c_int, _: usize, _: usize) -> c_int {
    guard::isolated(|| {
        // The program has no part in the rest of `MPI_Finalize`.
        nesting::set_runtime(true);
        let mpi = Mpi::get()?;
        mpi.pending.count_all_as_requested();
        reduction::finalize(mpi)
    });
    SUCCESS
}

/// A session's ranks hand in their parts at exit: the only way to a communicator of our own is a call that may block for ever.
///
/// # Safety
/// `session` must be a session.
unsafe fn join_session(mpi: &Mpi, session: Handle) -> Option<()> {
    let (mut group, mut rank, mut size) = (Handle::default(), 0, 0);
    // SAFETY: every session has this process set. The group is ours, and the calls are local.
    unsafe {
        ok(mpi.session_group?(session, c"mpi://WORLD".as_ptr(), &raw mut group))?;
        (mpi.call.PMPI_Group_rank)(group, &raw mut rank);
        (mpi.call.PMPI_Group_size)(group, &raw mut size);
        (mpi.call.PMPI_Group_free)(&raw mut group);
    }
    become_rank(mpi, rank.try_into().ok()?, size.try_into().ok()?);
    Some(())
}

fn become_rank(mpi: &Mpi, rank: u32, size: u32) {
    static DONE: AtomicBool = AtomicBool::new(false);
    if DONE.swap(true, Relaxed) {
        return;
    }
    // A lone rank may have started itself, and have another launch's variables from its parent.
    current::become_rank(rank, size, (size == 1).then(setup::unique_id));
    let mut text = vec![0_u8; MAX_TEXT_LEN + 1];
    // SAFETY: the buffer holds the longest version there can be.
    unsafe { (mpi.call.PMPI_Get_library_version)(text.as_mut_ptr().cast::<c_char>(), &mut 0) };
    let version = CStr::from_bytes_until_nul(&text).unwrap_or_default().to_string_lossy();
    facts::note(topic::VERSION, b"MPI", headline(&version).as_bytes());
}

/// The name and number from a library's long account of itself.
fn headline(version: &str) -> String {
    let first = version.split(['\n', ',']).next().unwrap_or_default();
    first.split_whitespace().filter(|&word| word != "Version:").collect::<Vec<_>>().join(" ")
}

fn note_abort(code: c_int) {
    facts::note(
        topic::INCOMPLETE,
        b"mpi-abort",
        format!("The program called MPI_Abort with code {code}.").as_bytes(),
    );
}

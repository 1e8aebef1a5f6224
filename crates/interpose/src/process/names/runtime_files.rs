//! The files that MPI makes for itself while the program runs. Those of its start and end are known by their time.

use iotrace_counters::glob;
use iotrace_live::system::base_name;

use crate::process::nesting;

/// The session folders of Open MPI and of PMIx. For speed, their dot and their first and last bytes are checked first.
const FOLDERS: [&[u8]; 3] = [b"ompi.*[0-9]", b"prte*.*[0-9]", b"pmix.*[0-9]"];
/// What MPI-IO puts beside the program's file: Open MPI's test of locking, and its and ROMIO's shared file pointers.
const COMPANIONS: [&[u8]; 3] = [b"*.locktest.[0-9]*", b"*-[0-9]*-[0-9]*.lock", b".*.shfp.[0-9]*"];
/// What the network libraries under MPI look for as soon as they are loaded.
const AT_LOAD: [&[u8]; 4] = [b"/ucx.conf", b"/etc/ucx", b"/lib/ucx", b"/etc/libnl/classid"];

/// What the names of the shared memory of MPIs, of their networks and of parallel runtimes start with.
#[rustfmt::skip]
const SHARED_MEMORY: [&[u8]; 17] = [
    b"__KMP_", b"cray_", b"Intel_MPI_", b"mpich_", b"mpid_", b"nccl-", b"open_mpi.", b"osc_", b"psm2_",
    b"psm_", b"pym-", b"shmem-", b"sem.", b"sm_segment.", b"torch_", b"ucx_", b"vader_segment.",
];

/// Whether `path` is memory through which processes talk, and no file of data.
pub(super) fn is_shared_memory(path: &[u8]) -> bool {
    path.strip_prefix(b"/dev/shm").filter(|rest| matches!(rest, [] | [b'/', ..])).is_some_and(|rest| {
        let name = rest.get(1..).unwrap_or_default();
        nesting::current().in_runtime() || SHARED_MEMORY.iter().any(|start| name.starts_with(start))
    })
}

/// Asked once for every new file, on the thread that first uses it.
pub(super) fn is_runtime_file(path: &[u8]) -> bool {
    let (folder, base) = path.split_at(path.len() - base_name(path).len());
    let is_session = |part: &[u8]| matches!(part, [b'o' | b'p', .., b'0'..=b'9']) && is_one_of(FOLDERS, part);
    folder.contains(&b'.') && folder.split(|&byte| byte == b'/').any(is_session)
        || AT_LOAD.iter().any(|end| path.ends_with(end))
        || nesting::current().in_mpi_io() && is_one_of(COMPANIONS, base)
}

fn is_one_of(patterns: [&[u8]; 3], name: &[u8]) -> bool {
    patterns.iter().any(|pattern| glob::matches(pattern, name))
}

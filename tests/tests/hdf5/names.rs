//! Every layer finds a file's record, however its name was spelled.

use iotrace_tests::{Family, Traced};

use crate::stacks;

#[test]
fn a_relative_name_holds_after_a_change_of_folder_and_with_a_drivers_prefix() {
    for stack in stacks() {
        // Open MPI's own I/O layer knows no prefixes.
        let name = if stack.family() == Family::OpenMpi { "out.h5" } else { "ufs:out.h5" };
        let job = Traced::program("hdf5/wandering.c").hdf5().mpi(&stack, 2).arg(name).run();
        for counter in ["H5F_OPENS", "MPIIO_COLL_OPENS", "POSIX_OPENS"] {
            let mut names = job.file("*out.h5").by_name(counter);
            names.retain(|_, opens| *opens > 0);
            assert_eq!(Vec::from_iter(names.into_keys()), [job.path("out.h5")], "{counter} on {stack}");
        }
        let written = job.file("*:*").by_name("H5D_BYTES_WRITTEN");
        assert_eq!(written, [(job.path("out.h5:/group/values"), 2 * 40)].into(), "on {stack}");
    }
}

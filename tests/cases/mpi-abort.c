// When one rank calls MPI_Abort, the job must end at once and every rank's earlier I/O must be in the log.
//
// ranks: 2
// exit: nonzero
// expect: out.dat MPIIO_COLL_WRITES 2
// expect: out.dat MPIIO_BYTES_WRITTEN 8192
#include "check.h"

#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv) {
    static char buf[4096];
    int rank;
    MPI_File f;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    CHECK(!MPI_File_open(MPI_COMM_WORLD, "out.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &f));
    CHECK(!MPI_File_write_at_all(f, rank * 4096, buf, 4096, MPI_BYTE, MPI_STATUS_IGNORE));
    CHECK(!MPI_File_close(&f));
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1)
        MPI_Abort(MPI_COMM_WORLD, 7);
    for (;;) /* The launcher ends this rank. */
        pause();
}

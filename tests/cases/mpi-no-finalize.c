// Ranks that return from main without MPI_Finalize must not hang and must still be logged.
//
// ranks: 2
// exit: nonzero
// expect: out.dat MPIIO_INDEP_WRITES 2
// expect: out.dat MPIIO_BYTES_WRITTEN 2048
// expect: rank?.dat POSIX_BYTES_WRITTEN 200
#include "check.h"

#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv) {
    static char buf[1024];
    char name[32];
    int rank;
    MPI_File f;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    CHECK(!MPI_File_open(MPI_COMM_WORLD, "out.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &f));
    CHECK(!MPI_File_write_at(f, rank * 1024, buf, 1024, MPI_BYTE, MPI_STATUS_IGNORE));
    CHECK(!MPI_File_close(&f));
    snprintf(name, sizeof name, "rank%d.dat", rank);
    CHECK(write(open(name, O_CREAT | O_WRONLY, 0644), buf, 100) == 100);
    MPI_Barrier(MPI_COMM_WORLD);
    return 3; /* Not 0: launchers need not agree on the status of an unfinalized job. */
}

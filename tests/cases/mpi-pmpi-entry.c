// Calls that enter through the PMPI_ names, as some Fortran bindings do, must be counted exactly once.
//
// ranks: 2
// expect: out.dat MPIIO_COLL_OPENS 2
// expect: out.dat MPIIO_COLL_WRITES 2
// expect: out.dat MPIIO_BYTES_WRITTEN 512
#include "check.h"

#include <mpi.h>

int main(void) {
    static char buf[256];
    int rank, level, count;
    MPI_File f;
    MPI_Status status;
    CHECK(!PMPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level));
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    CHECK(!PMPI_File_open(MPI_COMM_WORLD, "out.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &f));
    CHECK(!PMPI_File_write_at_all(f, rank * 256, buf, 256, MPI_BYTE, &status));
    CHECK(!PMPI_Get_count(&status, MPI_BYTE, &count) && count == 256);
    CHECK(!PMPI_File_close(&f));
    return PMPI_Finalize();
}

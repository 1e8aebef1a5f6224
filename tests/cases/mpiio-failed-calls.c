// Failed MPI-IO calls and a null datatype must come back to the caller and add no bytes, and a short read
// counts what arrived.
//
// ranks: 1
// expect: out.dat MPIIO_BYTES_WRITTEN 100
// expect: out.dat MPIIO_BYTES_READ 100
// expect: missing.dat MPIIO_INDEP_OPENS 0
#include "check.h"

#include <mpi.h>

int main(int argc, char **argv) {
    static char buf[1000];
    int count;
    MPI_File f;
    MPI_Status status;
    MPI_Init(&argc, &argv);
    CHECK(MPI_File_open(MPI_COMM_SELF, "missing.dat", MPI_MODE_RDONLY, MPI_INFO_NULL, &f) != MPI_SUCCESS);
    CHECK(!MPI_File_open(MPI_COMM_SELF, "out.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &f));
    CHECK(!MPI_File_write_at(f, 0, buf, 100, MPI_BYTE, &status));
    /* File errors are returned, but asking the size of a null type is fatal. */
    MPI_File_write_at(f, 0, buf, 0, MPI_DATATYPE_NULL, &status); /* May succeed or fail. */
    CHECK(MPI_File_write_at(f, 0, buf, 1, MPI_DATATYPE_NULL, &status) != MPI_SUCCESS);
    CHECK(!MPI_File_close(&f));
    CHECK(!MPI_File_open(MPI_COMM_SELF, "out.dat", MPI_MODE_RDONLY, MPI_INFO_NULL, &f));
    CHECK(MPI_File_write_at(f, 0, buf, 500, MPI_BYTE, &status) != MPI_SUCCESS);
    CHECK(!MPI_File_read_at(f, 0, buf, 1000, MPI_BYTE, &status));
    CHECK(!MPI_Get_count(&status, MPI_BYTE, &count) && count == 100);
    CHECK(!MPI_File_close(&f));
    return MPI_Finalize();
}

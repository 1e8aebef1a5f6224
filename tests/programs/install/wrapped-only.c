/* Each rank writes 1000 bytes to out.dat. On MPICH it names nothing of MPI's but functions that iotrace wraps. */
#include "check.h"

#include <mpi.h>

int main(void) {
    static char bytes[1000];
    MPI_File file;
    MPI_Init(NULL, NULL);
    CHECK(!MPI_File_open(MPI_COMM_WORLD, "out.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file));
    CHECK(!MPI_File_write_at_all(file, 0, bytes, sizeof bytes, MPI_BYTE, MPI_STATUS_IGNORE));
    MPI_File_close(&file);
    return MPI_Finalize();
}

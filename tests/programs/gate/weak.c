/* Each rank writes a small file of its own, and 2 MiB to one file that all share. */
#include "check.h"
#include "files.h"
#include <mpi.h>

int main(int argc, char **argv) {
    static char block[2 << 20];
    char name[32];
    int rank;
    MPI_File file;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    snprintf(name, sizeof name, "rank-%d.dat", rank);
    append_bytes(name, 100);
    CHECK(MPI_File_open(MPI_COMM_WORLD, "shared.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file) == 0);
    CHECK(MPI_File_write_at(file, rank * sizeof block, block, sizeof block, MPI_BYTE, MPI_STATUS_IGNORE) == 0);
    MPI_File_close(&file);
    return MPI_Finalize();
}

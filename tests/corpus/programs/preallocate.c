/* The ranks write a file of 64 MiB, which MPI_File_preallocate first fills with zeroes. */
#include "ranks.h"

static void work(int is_slow) {
    MPI_File file = open_shared(NULL);
    if (is_slow) CHECK(MPI_File_preallocate(file, 64 * MIB) == MPI_SUCCESS);
    for (int block = rank; block < 4; block += ranks)
        MPI_File_write_at_all(file, block * sizeof data, data, sizeof data, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

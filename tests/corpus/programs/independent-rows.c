/* Each rank writes its part of every row of a grid, with a call for each row. */
#include "ranks.h"

static void work(int is_slow) {
    MPI_File file = open_shared(NULL);
    interleave(file, KIB);
    for (int row = 0; is_slow && row < 1024; row++) MPI_File_write(file, data, KIB, MPI_BYTE, MPI_STATUS_IGNORE);
    if (!is_slow) MPI_File_write_all(file, data, MIB, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

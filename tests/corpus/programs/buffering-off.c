/* A collective write under hints, copied from another machine, that turn off ROMIO's collective buffering. */
#include "ranks.h"

static void work(int is_slow) {
    MPI_File file = open_shared((const char *[]){"romio_cb_write", is_slow ? "disable" : "enable", "romio_ds_write", "disable", NULL});
    interleave(file, 2 * KIB);
    MPI_File_write_all(file, data, 2 * MIB, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

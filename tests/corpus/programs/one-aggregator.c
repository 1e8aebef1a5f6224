/* A collective read that goes through one rank, from storage that serves several at once. */
#include "ranks.h"

static void work(int is_slow) {
    MPI_File file = open_shared((const char *[]){"cb_config_list", "*:*", "cb_nodes", is_slow ? "1" : "2", "romio_cb_read", "enable", NULL});
    interleave(file, MIB);
    for (int step = 0; step < 4; step++) MPI_File_read_all(file, data, 8 * MIB, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

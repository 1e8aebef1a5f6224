/* One rank has all the work between collective writes, and the other waits for it inside them. */
#include "ranks.h"

static void work(int is_slow) {
    MPI_File file = open_shared(NULL);
    interleave(file, 64 * KIB);
    for (int step = 0; step < 10; step++) {
        usleep(is_slow ? rank * 200000 : 100000);
        MPI_File_write_all(file, data, MIB, MPI_BYTE, MPI_STATUS_IGNORE);
    }
    MPI_File_close(&file);
}

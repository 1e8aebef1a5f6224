/* Rank 0 reads the input of all ranks, where each could read its own. */
#include "ranks.h"

static void work(int is_slow) {
    int fd = open("shared.dat", O_RDONLY);
    for (long part = 0; part < ranks; part++)
        if (rank == (is_slow ? 0 : part)) CHECK(pread(fd, data, 16 * MIB, part * 16 * MIB) == 16 * MIB);
    MPI_Barrier(MPI_COMM_WORLD);
}

/* Each rank writes 100 bytes to a file of its own. Then rank 0 prints "pids" and each rank's pid, and all wait
 * to be killed, or rank 1 aborts the job.
 * usage: ranks wait|abort */
#include "files.h"

#include <mpi.h>
#include <string.h>

int main(int argc, char **argv) {
    int rank, size, pid = getpid(), pids[16];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK(argc == 2 && size <= 16);

    char name[32];
    snprintf(name, sizeof name, "rank-%d.dat", rank);
    append_bytes(name, 100);
    MPI_Allgather(&pid, 1, MPI_INT, pids, 1, MPI_INT, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("pids");
        for (int i = 0; i < size; i++)
            printf(" %d", pids[i]);
        printf(" ready\n");
        fflush(stdout);
    }
    if (rank == 1 && strcmp(argv[1], "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 3);
    for (;;)
        pause();
}

/* Each rank writes 100 bytes to each of 1,000 files, half of which all ranks share.
 * Rank 0 prints the ms that MPI_Finalize took it. */
#include "timing.h"

#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

enum { FILES = 1000, SIZE = 100 };

int main(void) {
    static char data[SIZE];
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < FILES; i++) {
        char name[48];
        if (i % 2)
            snprintf(name, sizeof name, "shared-%d.dat", i);
        else
            snprintf(name, sizeof name, "rank-%d-%d.dat", rank, i);
        int fd = open(name, O_CREAT | O_WRONLY, 0600);
        CHECK(pwrite(fd, data, SIZE, rank * SIZE) == SIZE && close(fd) == 0);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    double start = now_ns();
    MPI_Finalize();
    if (rank == 0)
        printf("%.3f\n", (now_ns() - start) / 1e6);
    return 0;
}

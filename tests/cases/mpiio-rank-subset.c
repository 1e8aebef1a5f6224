// Files shared by only some ranks, and a module that rank 0 never uses, must neither hang the shutdown nor
// skew the sums.
//
// ranks: 3
// expect: pair.dat MPIIO_COLL_OPENS 2
// expect: pair.dat MPIIO_COLL_WRITES 2
// expect: pair.dat MPIIO_BYTES_WRITTEN 2000
// expect: solo.dat MPIIO_INDEP_OPENS 1
// expect: solo.dat MPIIO_BYTES_WRITTEN 1000
// expect: all.txt STDIO_BYTES_WRITTEN 30
#include "check.h"

#include <mpi.h>

static void write_together(MPI_Comm comm, const char *name) {
    static char buf[1000];
    int rank, count;
    MPI_File f;
    MPI_Status status;
    MPI_Comm_rank(comm, &rank);
    CHECK(!MPI_File_open(comm, name, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &f));
    CHECK(!MPI_File_write_at_all(f, rank * 1000, buf, 1000, MPI_BYTE, &status));
    CHECK(!MPI_Get_count(&status, MPI_BYTE, &count) && count == 1000);
    CHECK(!MPI_File_close(&f));
}

int main(int argc, char **argv) {
    int rank;
    MPI_Comm pair;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank ? 1 : MPI_UNDEFINED, -rank, &pair);
    if (rank != 0) {
        write_together(pair, "pair.dat");
        MPI_Comm_free(&pair);
    }
    if (rank == 2)
        write_together(MPI_COMM_SELF, "solo.dat");
    FILE *all = fopen("all.txt", "a");
    CHECK(all && fwrite("123456789\n", 1, 10, all) == 10 && fclose(all) == 0);
    return MPI_Finalize();
}

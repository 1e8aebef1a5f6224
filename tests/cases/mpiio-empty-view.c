// A collective write in which some ranks have a zero-size file view must not be upset by the tracer's own
// MPI queries.
//
// ranks: 3
// expect: out.dat MPIIO_COLL_WRITES 6
// expect: out.dat MPIIO_BYTES_WRITTEN 128
// expect: out.dat MPIIO_VIEWS 3
#include "check.h"

#include <mpi.h>

int main(int argc, char **argv) {
    int rank, data[16], back[32];
    MPI_File f;
    MPI_Datatype view;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 16; i++)
        data[i] = i;
    int n = rank == 0 ? 16 : 0;
    MPI_Aint at[2] = {0, 32};
    int lengths[2] = {n / 2, n / 2};
    if (rank == 1) /* Two ways to spell "nothing": no elements, or blocks of length zero. */
        MPI_Type_contiguous(0, MPI_INT, &view);
    else
        MPI_Type_create_hindexed(2, lengths, at, MPI_INT, &view);
    MPI_Type_commit(&view);
    CHECK(!MPI_File_open(MPI_COMM_WORLD, "out.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &f));
    CHECK(!MPI_File_set_view(f, 0, MPI_INT, view, "native", MPI_INFO_NULL));
    CHECK(!MPI_File_write_all(f, data, n, MPI_INT, MPI_STATUS_IGNORE));
    CHECK(!MPI_File_write_at_all(f, n, data, n, MPI_INT, MPI_STATUS_IGNORE));
    CHECK(!MPI_File_close(&f));
    MPI_Type_free(&view);
    MPI_Barrier(MPI_COMM_WORLD);
    FILE *in = fopen("out.dat", "r");
    CHECK(in && fread(back, sizeof(int), 32, in) == 32 && fclose(in) == 0);
    for (int i = 0; i < 32; i++)
        CHECK(back[i] == i % 16);
    return MPI_Finalize();
}

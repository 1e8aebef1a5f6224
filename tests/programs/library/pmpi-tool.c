/* A profiling tool of the usual kind: it takes the MPI_ names and calls the PMPI_ ones. */
#include <mpi.h>
#include <stdio.h>

static int writes;

int MPI_File_write_at_all(MPI_File file, MPI_Offset at, const void *bytes, int count, MPI_Datatype type,
                          MPI_Status *status) {
    writes++;
    return PMPI_File_write_at_all(file, at, bytes, count, type, status);
}

int MPI_Init(int *argc, char ***argv) {
    return PMPI_Init(argc, argv);
}

int MPI_Finalize(void) {
    int rank, total;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Reduce(&writes, &total, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("the tool saw %d writes\n", total);
    return PMPI_Finalize();
}

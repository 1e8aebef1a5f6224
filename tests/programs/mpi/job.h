/* What the MPI test programs share. */
#ifndef JOB_H
#define JOB_H
#include "files.h"

#include <mpi.h>
#include <string.h>

#define OK(call) CHECK((call) == MPI_SUCCESS)

static inline int world_rank(void) {
    int rank;
    OK(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    return rank;
}

static inline MPI_File create(MPI_Comm comm, const char *name) {
    MPI_File file;
    OK(MPI_File_open(comm, name, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file));
    return file;
}

/* Each rank writes 100 bytes to shared.dat, in one collective call. */
static inline void write_shared(MPI_Comm comm) {
    static char data[100];
    int rank;
    OK(MPI_Comm_rank(comm, &rank));
    MPI_File file = create(comm, "shared.dat");
    OK(MPI_File_write_at_all(file, rank * sizeof data, data, sizeof data, MPI_BYTE, MPI_STATUS_IGNORE));
    OK(MPI_File_close(&file));
}

#endif

/* The frame of the MPI programs, which define `work`. */
#include "mode.h"

#include <mpi.h>

static int rank, ranks;

static void work(int is_slow);

/* `hints` are keys and values in turn, and then null. */
static inline MPI_File open_shared(const char *const *hints) {
    MPI_File file;
    MPI_Info info;
    MPI_Info_create(&info);
    for (; hints && *hints; hints += 2) MPI_Info_set(info, hints[0], hints[1]);
    CHECK(MPI_File_open(MPI_COMM_WORLD, "shared.dat", MPI_MODE_CREATE | MPI_MODE_RDWR, info, &file) == MPI_SUCCESS);
    return file;
}

/* The ranks take turns in the file, with `piece` bytes each. */
static inline void interleave(MPI_File file, int piece) {
    MPI_Datatype own, spaced;
    MPI_Type_contiguous(piece, MPI_BYTE, &own);
    MPI_Type_create_resized(own, 0, (MPI_Aint)ranks * piece, &spaced);
    MPI_Type_commit(&spaced);
    MPI_File_set_view(file, rank * piece, MPI_BYTE, spaced, "native", MPI_INFO_NULL);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    work(IS_SLOW);
    return MPI_Finalize();
}

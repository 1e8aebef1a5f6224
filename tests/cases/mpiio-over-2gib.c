// One MPI-IO call that moves more than 2 GiB (from a sparse file, into aliased memory) must not overflow a
// byte counter.
//
// ranks: 1
// expect: *big.dat* MPIIO_INDEP_READS 1
// expect: *big.dat* MPIIO_BYTES_READ 2151677952
// expect: *big.dat* MPIIO_SIZE_READ_AGG_1G_PLUS 1
#include "check.h"

#include <mpi.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PIECE = 4 << 20, PIECES = 513 };

int main(int argc, char **argv) {
    const size_t total = (size_t)PIECE * PIECES;
    int count;
    MPI_File f;
    MPI_Status status;
    MPI_Datatype piece;
    MPI_Init(&argc, &argv);
    /* Map the same 4 MiB over and over, so that the buffer needs almost no memory. */
    int memory = memfd_create("window", 0);
    char *buf = mmap(NULL, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(buf != MAP_FAILED && ftruncate(memory, PIECE) == 0);
    for (size_t at = 0; at < total; at += PIECE)
        CHECK(mmap(buf + at, PIECE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_POPULATE, memory, 0) == buf + at);
    buf[total - 1] = 1;
    MPI_Type_contiguous(PIECE, MPI_BYTE, &piece);
    MPI_Type_commit(&piece);
    /* big.dat links to a sparse memory file: holes on disk would fill 2 GiB of page cache. */
    char target[32];
    int sparse = memfd_create("big.dat", 0);
    snprintf(target, sizeof target, "/proc/self/fd/%d", sparse);
    CHECK(ftruncate(sparse, total) == 0 && symlink(target, "big.dat") == 0);
    CHECK(!MPI_File_open(MPI_COMM_WORLD, "big.dat", MPI_MODE_RDONLY, MPI_INFO_NULL, &f));
    CHECK(!MPI_File_read_at(f, 0, buf, PIECES, piece, &status));
    CHECK(!MPI_Get_count(&status, piece, &count) && count == PIECES && buf[total - 1] == 0);
    CHECK(!MPI_File_close(&f));
    MPI_Type_free(&piece);
    return MPI_Finalize();
}

/* I/O patterns of an MPI job. The number turns each from sick to healthy. */
#include "mpi-patterns.h"

static MPI_File open_shared(void) {
    MPI_File file;
    int mode = MPI_MODE_CREATE | MPI_MODE_RDWR;
    CHECK(MPI_File_open(MPI_COMM_WORLD, "shared.dat", mode, MPI_INFO_NULL, &file) == MPI_SUCCESS);
    return file;
}

static void interleave_independently(long size) {
    MPI_File file = open_shared();
    for (long turn = 0; turn < 4 * MIB / (size + KIB); turn++) {
        MPI_Offset at = (turn * ranks + rank) * size;
        CHECK(MPI_File_write_at(file, at, data, size, MPI_BYTE, MPI_STATUS_IGNORE) == MPI_SUCCESS);
    }
    MPI_File_close(&file);
}

static void interleave_collectively(long size) {
    MPI_File file = open_shared();
    MPI_Datatype pieces;
    MPI_Type_vector(8 * MIB / size, size, ranks * size, MPI_BYTE, &pieces);
    MPI_Type_commit(&pieces);
    CHECK(MPI_File_set_view(file, rank * size, MPI_BYTE, pieces, "native", MPI_INFO_NULL) == MPI_SUCCESS);
    CHECK(MPI_File_write_all(file, data, 8 * MIB, MPI_BYTE, MPI_STATUS_IGNORE) == MPI_SUCCESS);
    MPI_File_close(&file);
}

/* One call that takes 256 bytes out of every `stride`. */
static void read_one_in(long stride) {
    close(create_sized("shared.dat", 32 * MIB));
    MPI_File file = open_shared();
    MPI_Datatype pieces;
    MPI_Type_vector(4096, 256, stride, MPI_BYTE, &pieces);
    MPI_Type_commit(&pieces);
    CHECK(MPI_File_set_view(file, 0, MPI_BYTE, pieces, "native", MPI_INFO_NULL) == MPI_SUCCESS);
    CHECK(MPI_File_read(file, data, MIB, MPI_BYTE, MPI_STATUS_IGNORE) == MPI_SUCCESS);
    MPI_File_close(&file);
}

static void rank_1_writes(long mib) {
    write_pieces(create("shared.dat", 0), rank == 1 ? mib : 1, MIB, rank * 64L * MIB);
}

static void one_file_for_every(long group) {
    if (rank % group == 0) write_pieces(create("part%ld.dat", rank), 4 * group, MIB, 0);
}

static void read_parts_apart_by(long mib) {
    read_pieces(create_sized("in.dat", 32 * MIB), 8, MIB, rank * mib * MIB);
}

static void slow_from_rank(long first) {
    char name[32];
    snprintf(name, sizeof name, "server%d", rank);
    read_slowly(name, rank >= first ? 60 : 0, 0);
}

int main(int argc, char **argv) {
    static const struct pattern patterns[] = {
        PATTERN(interleave_independently),
        PATTERN(interleave_collectively),
        PATTERN(read_one_in),
        PATTERN(rank_1_writes),
        PATTERN(one_file_for_every),
        PATTERN(read_parts_apart_by),
        PATTERN(slow_from_rank),
        {0},
    };
    run_named_on_all_ranks(patterns, argc, argv);
}

/* A small parallel job that does a known amount of I/O in each layer that iotrace records.
 *
 *   layer   file                    each rank
 *   POSIX   posix-<rank>.dat        writes 16 blocks of 64 KiB, syncs, and reads them back
 *   stdio   ranks.txt               appends one line of 16 bytes
 *   MPI-IO  shared.dat              writes 4 blocks of 256 KiB collectively, and reads one alone
 *   HDF5    example.h5:/temperature if it is even, writes one chunk of 4 x 8 doubles; if odd, nothing
 *
 * Build and trace it:
 *
 *   h5pcc -shlib mpitest.c -o mpitest
 *   iotrace run -- mpirun -np 4 ./mpitest
 */
#include <fcntl.h>
#include <hdf5.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    POSIX_BLOCK = 64 << 10,
    POSIX_BLOCKS = 16,
    MPI_BLOCK = 256 << 10,
    MPI_BLOCKS = 4,
    CHUNK_ROWS = 4,
    COLUMNS = 8,
};

static int rank, ranks;

static void require(int ok, const char *what) {
    if (!ok) {
        fprintf(stderr, "mpitest: rank %d could not %s\n", rank, what);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static void use_posix(void) {
    static char block[POSIX_BLOCK];
    char name[32];
    snprintf(name, sizeof name, "posix-%d.dat", rank);
    int fd = open(name, O_CREAT | O_TRUNC | O_RDWR, 0644);
    require(fd >= 0, "create its own file");

    for (int i = 0; i < POSIX_BLOCKS; i++) {
        memset(block, i, sizeof block);
        require(write(fd, block, sizeof block) == sizeof block, "write a block");
    }
    require(fsync(fd) == 0, "sync its own file");
    for (int i = 0; i < POSIX_BLOCKS; i++) {
        ssize_t got = pread(fd, block, sizeof block, (off_t)i * POSIX_BLOCK);
        require(got == sizeof block && block[0] == i, "read a block back");
    }
    require(close(fd) == 0, "close its own file");
}

static void use_stdio(void) {
    FILE *list = fopen("ranks.txt", "a");
    require(list != NULL, "open ranks.txt");
    require(fprintf(list, "rank %5d done\n", rank) == 16, "append its line");
    require(fclose(list) == 0, "close ranks.txt");
}

static void use_mpi_io(void) {
    static char block[MPI_BLOCK];
    MPI_File file;
    MPI_Status status;
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(MPI_COMM_WORLD, "shared.dat", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);

    memset(block, rank, sizeof block);
    for (int i = 0; i < MPI_BLOCKS; i++) {
        MPI_Offset at = ((MPI_Offset)i * ranks + rank) * MPI_BLOCK;
        MPI_File_write_at_all(file, at, block, MPI_BLOCK, MPI_BYTE, &status);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_File_read_at(file, (MPI_Offset)rank * MPI_BLOCK, block, MPI_BLOCK, MPI_BYTE, &status);
    require(block[0] == (char)rank, "read its block back");
    MPI_File_close(&file);
}

/* Odd ranks join the collective write with nothing selected, as ranks with no cells of a mesh do. */
static void write_own_chunk(hid_t dataset) {
    const hsize_t start[2] = {rank / 2 * CHUNK_ROWS, 0}, count[2] = {CHUNK_ROWS, COLUMNS};
    double values[CHUNK_ROWS][COLUMNS];
    for (int row = 0; row < CHUNK_ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            values[row][column] = (start[0] + row) * COLUMNS + column;

    hid_t in_memory = H5Screate_simple(2, count, NULL), in_file = H5Dget_space(dataset);
    if (rank % 2 == 0) {
        H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, count, NULL);
    } else {
        H5Sselect_none(in_memory);
        H5Sselect_none(in_file);
    }
    hid_t transfer = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);
    require(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, in_memory, in_file, transfer, values) >= 0, "write its chunk");
    H5Pclose(transfer);
    H5Sclose(in_file);
    H5Sclose(in_memory);
}

static void use_hdf5(void) {
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t file = H5Fcreate("example.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    require(file >= 0, "create example.h5");

    const hsize_t chunk[2] = {CHUNK_ROWS, COLUMNS}, shape[2] = {(ranks + 1) / 2 * CHUNK_ROWS, COLUMNS};
    hid_t space = H5Screate_simple(2, shape, NULL), layout = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(layout, 2, chunk);
    hid_t dataset = H5Dcreate2(file, "temperature", H5T_IEEE_F64LE, space, H5P_DEFAULT, layout, H5P_DEFAULT);
    require(dataset >= 0, "create the dataset");
    write_own_chunk(dataset);

    H5Dclose(dataset);
    H5Pclose(layout);
    H5Sclose(space);
    H5Pclose(access);
    require(H5Fclose(file) >= 0, "close example.h5");
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    use_posix();
    use_stdio();
    use_mpi_io();
    use_hdf5();
    return MPI_Finalize();
}

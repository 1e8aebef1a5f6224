/* A parallel solver that writes three checkpoints, ckpt_0000.h5 and on, with collective HDF5 transfers.
 *
 * Each rank owns a strip of columns, so its part of a field is many short rows in the file. Collective I/O
 * gathers those into a few large writes.
 *
 * With --double the solver computes in double precision and still stores floats. HDF5 must then convert, and
 * silently stops writing collectively: every row of every strip becomes a write of its own.
 *
 *   h5pcc -shlib checkpoint.c -o checkpoint
 *   iotrace run -o job.iotrace -- mpirun -np 4 ./checkpoint
 *   iotrace check job.iotrace --baseline io-baseline.toml
 */
#include <hdf5.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { CHECKPOINTS = 3, ROWS = 1024, STRIP_COLUMNS = 64, CELLS = ROWS * STRIP_COLUMNS };

static int rank, ranks, in_double;

static void require(int ok, const char *what) {
    if (!ok) {
        fprintf(stderr, "checkpoint: rank %d could not %s\n", rank, what);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static const void *solve(int step) {
    static float floats[CELLS];
    static double doubles[CELLS];
    for (int cell = 0; cell < CELLS; cell++)
        floats[cell] = doubles[cell] = step + rank + cell / (double)CELLS;
    return in_double ? (const void *)doubles : floats;
}

static void write_field(hid_t file, const char *name, const void *values) {
    const hsize_t shape[2] = {ROWS, ranks * STRIP_COLUMNS};
    const hsize_t start[2] = {0, rank * STRIP_COLUMNS}, strip[2] = {ROWS, STRIP_COLUMNS};
    hid_t in_file = H5Screate_simple(2, shape, NULL), in_memory = H5Screate_simple(2, strip, NULL);
    hid_t dataset = H5Dcreate2(file, name, H5T_NATIVE_FLOAT, in_file, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    require(dataset >= 0, "create a dataset");
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, strip, NULL);

    hid_t transfer = H5Pcreate(H5P_DATASET_XFER), type = in_double ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
    H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);
    require(H5Dwrite(dataset, type, in_memory, in_file, transfer, values) >= 0, "write a field");
    H5Pclose(transfer);
    H5Dclose(dataset);
    H5Sclose(in_memory);
    H5Sclose(in_file);
}

static void write_checkpoint(int step) {
    char name[32];
    snprintf(name, sizeof name, "ckpt_%04d.h5", step);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t file = H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, access);
    require(file >= 0, "create a checkpoint");
    const void *values = solve(step);
    write_field(file, "density", values);
    write_field(file, "energy", values);
    H5Pclose(access);
    require(H5Fclose(file) >= 0, "close a checkpoint");
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    in_double = argc == 2 && strcmp(argv[1], "--double") == 0;
    require(argc == 1 || in_double, "understand its arguments: the only one is --double");
    for (int step = 0; step < CHECKPOINTS; step++)
        write_checkpoint(step);
    return MPI_Finalize();
}

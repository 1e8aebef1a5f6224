/* What one small MPI-IO or HDF5 write costs, with all that it calls in the layers below.
 * usage: layers mpiio|hdf5     prints ns beyond a raw pwrite, and the number of calls
 * A tracer can't be bypassed for the inner calls, so it takes a traced and a bare process to see what
 * it adds. Batches of a system call that no tracer sees take the machine's drift out of both. */
#include "timing.h"

#include <fcntl.h>
#include <hdf5.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAIRS = 201, CALLS = 200, SIZE = 64 };

static char data[SIZE];
static int raw_fd;
static MPI_File mpi_file;
static hid_t dataset;

static void write_raw(int i) {
    CHECK(unseen_syscall(SYS_pwrite64, raw_fd, data, SIZE, i * SIZE) == SIZE);
}

static void write_mpi(int i) {
    MPI_Status status;
    CHECK(MPI_File_write_at(mpi_file, i * SIZE, data, SIZE, MPI_BYTE, &status) == MPI_SUCCESS);
}

static void write_hdf5(int i) {
    CHECK(H5Dwrite(dataset, H5T_NATIVE_CHAR, H5S_ALL, H5S_ALL, H5P_DEFAULT, data) >= 0);
}

static double ns_per_call(void (*write_one)(int)) {
    double start = now_ns();
    for (int i = 0; i < CALLS; i++)
        write_one(i);
    return (now_ns() - start) / CALLS;
}

int main(int argc, char **argv) {
    CHECK(argc == 2 && MPI_Init(NULL, NULL) == MPI_SUCCESS);
    raw_fd = open("raw.dat", O_CREAT | O_WRONLY, 0600);
    CHECK(!MPI_File_open(MPI_COMM_WORLD, "mpi.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &mpi_file));
    hid_t access = H5Pcreate(H5P_FILE_ACCESS), space = H5Screate_simple(1, &(hsize_t){SIZE}, NULL);
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t file = H5Fcreate("small.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    dataset = H5Dcreate2(file, "small", H5T_NATIVE_CHAR, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);

    double beyond_raw[PAIRS];
    void (*write_one)(int) = strcmp(argv[1], "hdf5") == 0 ? write_hdf5 : write_mpi;
    for (int pair = 0; pair < PAIRS; pair++)
        beyond_raw[pair] = ns_per_call(write_one) - ns_per_call(write_raw);
    printf("%.1f %d\n", median(beyond_raw, PAIRS), PAIRS * CALLS);

    H5Dclose(dataset), H5Fclose(file), H5Sclose(space), H5Pclose(access);
    MPI_File_close(&mpi_file);
    return MPI_Finalize();
}

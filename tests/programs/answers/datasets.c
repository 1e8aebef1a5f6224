/* I/O patterns of a parallel HDF5 job. The number turns each from sick to healthy. */
#include "mpi-patterns.h"

#include <hdf5.h>

static hid_t create_grid(hid_t driver, hid_t type, const hsize_t size[2], const hsize_t *chunk) {
    hid_t file = H5Fcreate("fields.h5", H5F_ACC_TRUNC, H5P_DEFAULT, driver);
    hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
    if (chunk) CHECK(H5Pset_chunk(layout, 2, chunk) >= 0);
    hid_t grid = H5Dcreate2(file, "grid", type, H5Screate_simple(2, size, NULL), H5P_DEFAULT, layout, H5P_DEFAULT);
    CHECK(grid >= 0);
    return grid;
}

static void close_grid(hid_t grid) {
    hid_t file = H5Iget_file_id(grid);
    CHECK(H5Dclose(grid) >= 0);
    while (H5Iis_valid(file) > 0) CHECK(H5Fclose(file) >= 0);
}

static void write_block(hid_t grid, const hsize_t start[2], const hsize_t size[2], hid_t transfer) {
    hid_t place = H5Dget_space(grid), memory = H5Screate_simple(2, size, NULL);
    CHECK(H5Sselect_hyperslab(place, H5S_SELECT_SET, start, NULL, size, NULL) >= 0);
    CHECK(H5Dwrite(grid, H5T_NATIVE_DOUBLE, memory, place, transfer, data) >= 0);
}

/* Each rank writes its columns of a grid of doubles, collectively. */
static void checkpoint_with_bits(long bits) {
    hid_t driver = H5Pcreate(H5P_FILE_ACCESS), transfer = H5Pcreate(H5P_DATASET_XFER);
    CHECK(H5Pset_fapl_mpio(driver, MPI_COMM_WORLD, MPI_INFO_NULL) >= 0);
    CHECK(H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE) >= 0);
    hid_t type = bits == 32 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
    hid_t grid = create_grid(driver, type, (hsize_t[]){8192, 64 * ranks}, NULL);
    write_block(grid, (hsize_t[]){0, 64 * rank}, (hsize_t[]){8192, 64}, transfer);
    close_grid(grid);
}

static void write_rows(const hsize_t chunk[2], hsize_t at_once) {
    hid_t grid = create_grid(H5P_DEFAULT, H5T_NATIVE_DOUBLE, (hsize_t[]){64, 8192}, chunk);
    for (hsize_t row = 0; row < 64; row += at_once)
        write_block(grid, (hsize_t[]){row, 0}, (hsize_t[]){at_once, 8192}, H5P_DEFAULT);
    close_grid(grid);
}

/* The chunk cache holds 1 MiB: 16 rows. */
static void rows_into_chunks_of_height(long height) { write_rows((hsize_t[]){height, 256}, 1); }

static void all_into_chunks_of_width(long width) { write_rows((hsize_t[]){8, width}, 64); }

int main(int argc, char **argv) {
    static const struct pattern patterns[] = {
        PATTERN(checkpoint_with_bits),
        PATTERN(rows_into_chunks_of_height),
        PATTERN(all_into_chunks_of_width),
        {0},
    };
    run_named_on_all_ranks(patterns, argc, argv);
}

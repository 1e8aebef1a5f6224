/* Three ranks write 100 ints each to datasets of out.h5, in ways that are and are not collective. */
#include "strict.h"

static int rank;

static void write_part(hid_t file, const char *name, hsize_t *chunk, hid_t type, hid_t transfer, int idle) {
    hid_t set = create(file, name, 1, SIZES(300), chunk, 0), space = H5Dget_space(set);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, SIZES(rank * 100), NULL, SIZES(100), NULL);
    if (idle)
        H5Sselect_none(space);
    write_selected(set, type, space, transfer);
    H5Dread(set, INT, H5S_ALL, H5S_ALL, transfer, numbers);
    H5Sclose(space), H5Dclose(set);
}

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    begin();
    hid_t access = H5Pcreate(H5P_FILE_ACCESS), together = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t alone = H5Pcopy(together);
    H5Pset_dxpl_mpio(together, H5FD_MPIO_COLLECTIVE);
    hid_t individual = H5Pcopy(together), by_chunk = H5Pcopy(together), classic = H5Pcopy(together);
#if H5_VERSION_GE(1, 14, 1)
    /* With selection I/O, a conversion that fits HDF5's buffer stays collective. */
    H5Pset_selection_io(classic, H5D_SELECTION_IO_MODE_OFF), H5Pset_selection_io(by_chunk, H5D_SELECTION_IO_MODE_OFF);
#endif
    H5Pset_dxpl_mpio_collective_opt(individual, H5FD_MPIO_INDIVIDUAL_IO);
    H5Pset_dxpl_mpio_chunk_opt(by_chunk, H5FD_MPIO_CHUNK_MULTI_IO);

    hid_t file = H5Fcreate("out.h5", H5F_ACC_TRUNC, D, access);
    write_part(file, "contiguous", NULL, INT, together, 0);
    write_part(file, "converted", NULL, H5T_NATIVE_LLONG, classic, 0);
    write_part(file, "chunked", SIZES(100), INT, together, 0);
    write_part(file, "one-converts", SIZES(100), rank == 1 ? H5T_NATIVE_LLONG : INT, classic, 0);
    write_part(file, "idle-contiguous", NULL, INT, together, rank > 0);
    write_part(file, "idle-chunked", SIZES(100), INT, together, rank > 0);
    write_part(file, "by-chunk", SIZES(100), INT, by_chunk, 0);
    write_part(file, "alone", NULL, INT, alone, 0);
    write_part(file, "default", NULL, INT, D, 0);
    write_part(file, "individual", NULL, INT, individual, 0);
    H5Fclose(file);

    if (rank == 0) {
        /* Some versions refuse a collective transfer on a serial file, and others ignore the request. */
        file = H5Fcreate("serial.h5", H5F_ACC_TRUNC, D, D);
        hid_t set = create(file, "set", 1, SIZES(10), NULL, 0);
        failures_due = 1, H5Dwrite(set, INT, H5S_ALL, H5S_ALL, together, numbers), failures_due = 0;
        write_all(set), H5Dclose(set), H5Fclose(file);
    }
    H5Pclose(access), H5Pclose(together), H5Pclose(alone), H5Pclose(individual), H5Pclose(by_chunk), H5Pclose(classic);
    end();
    return MPI_Finalize();
}

// A chunked parallel dataset with fewer chunks than ranks and empty selections must work, with no HDF5
// errors or leaked ids.
//
// needs: hdf5
// ranks: 3
// expect: out.h5 H5F_OPENS 3
// expect: out.h5 H5F_FLUSHES 3
// expect: *grid H5D_WRITES 3
// expect: *grid H5D_BYTES_WRITTEN 256
// expect: *grid H5D_BYTES_READ 768
#include "check.h"

#include <hdf5.h>

static herr_t on_error(hid_t stack, void *unused) {
    H5Eprint2(stack, stderr);
    CHECK(!"an HDF5 call failed");
    return 0;
}

int main(int argc, char **argv) {
    int rank, data[64], back[64];
    hsize_t size = 64;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    H5Eset_auto2(H5E_DEFAULT, on_error, NULL);
    for (int i = 0; i < 64; i++)
        data[i] = i * i;
    hid_t access = H5Pcreate(H5P_FILE_ACCESS), create = H5Pcreate(H5P_DATASET_CREATE);
    hid_t transfer = H5Pcreate(H5P_DATASET_XFER), space = H5Screate_simple(1, &size, NULL);
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);
    H5Pset_chunk(create, 1, &size);
    H5Pset_fill_time(create, H5D_FILL_TIME_ALLOC); /* Creation fills one chunk; two ranks have none. */
    hid_t file = H5Fcreate("out.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    hid_t set = H5Dcreate2(file, "grid", H5T_NATIVE_INT, space, H5P_DEFAULT, create, H5P_DEFAULT);
    if (rank != 0)
        H5Sselect_none(space);
    H5Dwrite(set, H5T_NATIVE_INT, space, space, transfer, data);
    H5Fflush(set, H5F_SCOPE_GLOBAL);
    H5Dread(set, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, transfer, back);
    for (int i = 0; i < 64; i++)
        CHECK(back[i] == data[i]);
    H5Dclose(set);
    H5Fclose(file);
    CHECK(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE | H5F_OBJ_DATASET) == 0);
    H5Sclose(space), H5Pclose(transfer), H5Pclose(create), H5Pclose(access);
    return MPI_Finalize();
}

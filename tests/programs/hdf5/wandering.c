/* Opens a file by a relative name, changes folder, and only then makes a group and a dataset in it.
 * usage: wandering NAME */
#include "check.h"

#include <hdf5.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int values[10] = {0};
    MPI_Init(NULL, NULL);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    CHECK(H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL) >= 0);
    hid_t file = H5Fcreate(argv[1], H5F_ACC_TRUNC, H5P_DEFAULT, access);
    CHECK(file >= 0 && chdir("..") == 0);
    hid_t group = H5Gcreate2(file, "group", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(1, (hsize_t[]){10}, NULL);
    hid_t set = H5Dcreate2(group, "values", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    CHECK(H5Dwrite(set, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    CHECK(H5Dclose(set) >= 0 && H5Gclose(group) >= 0 && chdir("work") == 0 && H5Fclose(file) >= 0);
    return MPI_Finalize();
}

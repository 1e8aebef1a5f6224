/* Write in.h5, whose dataset /grid holds 200 x 100 integers. */
#include <hdf5.h>

int main(void) {
    static int grid[200][100] = {{1, 2, 3}};
    hid_t file = H5Fcreate("in.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(2, (hsize_t[]){200, 100}, NULL);
    hid_t set = H5Dcreate2(file, "grid", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    return H5Dwrite(set, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, grid) < 0;
}

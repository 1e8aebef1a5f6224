/* Writes 1000 bytes to a dataset through HDF5's high-level library, which comes later on the link line. */
#include "check.h"

#include <hdf5.h>
#include <hdf5_hl.h>

int main(void) {
    static int numbers[250];
    hid_t file = H5Fcreate("out.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    CHECK(file >= 0 && H5LTmake_dataset_int(file, "set", 1, (hsize_t[]){250}, numbers) >= 0);
    CHECK(H5Dclose(H5Dopen1(file, "set")) >= 0 && H5Fclose(file) >= 0);
}

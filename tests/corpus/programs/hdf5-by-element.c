/* Writes a series of 50,000 values to HDF5, one value a call. */
#include "mode.h"

#include <hdf5.h>

int main(int argc, char **argv) {
    hsize_t all = 50000, at_once = IS_SLOW ? 1 : all;
    hid_t file = H5Fcreate("series.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t place = H5Screate_simple(1, &all, NULL), memory = H5Screate_simple(1, &at_once, NULL);
    hid_t series = H5Dcreate2(file, "energy", H5T_NATIVE_DOUBLE, place, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    for (hsize_t start = 0; start < all; start += at_once) {
        H5Sselect_hyperslab(place, H5S_SELECT_SET, &start, NULL, &at_once, NULL);
        CHECK(H5Dwrite(series, H5T_NATIVE_DOUBLE, memory, place, H5P_DEFAULT, data) >= 0);
    }
    return H5Dclose(series) | H5Fclose(file);
}

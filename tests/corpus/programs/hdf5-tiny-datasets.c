/* Keeps 8,000 particle tracks in a dataset each, or all in one. */
#include "mode.h"

#include <hdf5.h>

int main(int argc, char **argv) {
    hsize_t tracks = 8000, size = IS_SLOW ? 16 : 16 * tracks;
    hid_t file = H5Fcreate("tracks.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT), space = H5Screate_simple(1, &size, NULL);
    for (int track = 0; track < (IS_SLOW ? tracks : 1); track++) {
        char name[32];
        snprintf(name, sizeof name, "track_%05d", track);
        hid_t set = H5Dcreate2(file, name, H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
        CHECK(H5Dwrite(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, data) >= 0 && H5Dclose(set) >= 0);
    }
    return H5Fclose(file);
}

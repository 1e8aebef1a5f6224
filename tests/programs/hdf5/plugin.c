/* A library with an HDF5 of its own. Built with -O2, `open_file` and `close_file` end in tail calls. */
#include "strict.h"

#define PASTE(a, b) a##b
#define NAMED(prefix, name) PASTE(prefix, name)

hid_t NAMED(PREFIX, open_file)(const char *name) {
    return H5Fcreate(name, H5F_ACC_TRUNC, D, D);
}

void NAMED(PREFIX, fill)(hid_t file) {
    hid_t set = create(file, "set", 1, SIZES(25), NULL, 0);
    CHECK(H5Dwrite(set, INT, H5S_ALL, H5S_ALL, D, numbers) >= 0 && H5Dclose(set) >= 0);
}

herr_t NAMED(PREFIX, close_file)(hid_t file) {
    return H5Fclose(file);
}

int NAMED(PREFIX, is_open)(hid_t file) {
    return H5Iis_valid(file);
}

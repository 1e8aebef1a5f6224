/* The _async and _multi calls of HDF5 1.14, on out.h5. */
#include "strict.h"

int main(void) {
    begin();
    hid_t events = H5EScreate(), space = H5Screate_simple(1, SIZES(100), NULL);
    hid_t file = H5Fcreate_async("out.h5", H5F_ACC_TRUNC, D, D, events);
    hid_t set = H5Dcreate_async(file, "async", INT, space, D, D, D, events);
    H5Dwrite_async(set, INT, H5S_ALL, H5S_ALL, D, numbers, events);
    H5Dclose_async(set, events), set = H5Dopen_async(file, "async", D, events);
    H5Dread_async(set, INT, H5S_BLOCK, space, D, numbers, events);
    H5Dclose_async(set, events), H5Oclose_async(H5Oopen_async(file, "async", D, events), events);
    hid_t attribute = H5Acreate2(file, "note", INT, space, D, D);
    H5Awrite_async(attribute, INT, numbers, events), H5Aread_async(attribute, INT, numbers, events);
    H5Aclose(attribute), H5Fflush_async(file, H5F_SCOPE_LOCAL, events);

    hid_t sets[] = {create(file, "small", 1, SIZES(10), SIZES(10), 0), create(file, "large", 1, SIZES(100), NULL, 0)};
    H5Dset_extent_async(sets[0], SIZES(20), events);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, SIZES(0), NULL, SIZES(60), NULL);
    hid_t types[] = {INT, INT}, spaces[] = {H5S_ALL, space};
    H5Dwrite_multi(2, sets, types, spaces, spaces, D, (const void *[]){numbers, numbers});
    H5Dwrite_multi_async(2, sets, types, spaces, spaces, D, (const void *[]){numbers, numbers}, events);
    H5Dread_multi(2, sets, types, spaces, spaces, D, (void *[]){numbers, numbers + 100});
    FAILS(H5Dread_multi(2, NULL, types, spaces, spaces, D, NULL));

    hid_t transfer = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_dataset_io_hyperslab_selection(transfer, 1, H5S_SELECT_SET, SIZES(5), SIZES(1), SIZES(60), SIZES(1));
    H5Dread(sets[1], INT, space, H5S_PLIST, transfer, numbers);
    H5Pclose(transfer), H5Dclose(sets[0]), H5Dclose(sets[1]), H5Sclose(space);
    H5Fclose_async(file, events), H5Fclose(H5Fopen_async("out.h5", H5F_ACC_RDONLY, D, events));
    H5ESclose(events);
    end();
}

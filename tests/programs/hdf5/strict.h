/* Fails a program in which any HDF5 call fails unasked, or that ends with an id that it did not close. */
#include "check.h"

#include <hdf5.h>
#include <string.h>

#define D H5P_DEFAULT
#define SIZES(...) ((hsize_t[]){__VA_ARGS__})
#define INT H5T_NATIVE_INT

/* The call must fail, reach the handler once, and leave its messages on the stack. */
#define FAILS(call) do { failures_due = 1; CHECK((call) < 0 && failures_due == 0 && H5Eget_num(H5E_DEFAULT) > 0); } while (0)

static int failures_due, numbers[4096];
static hid_t first_ids[3];

static herr_t on_error(hid_t stack, void *unused) {
    if (failures_due-- == 0) {
        H5Eprint2(stack, stderr);
        CHECK(!"an HDF5 call failed");
    }
    return 0;
}

static void new_ids(hid_t ids[3]) {
    ids[0] = H5Screate(H5S_SCALAR), ids[1] = H5Pcreate(H5P_DATASET_CREATE), ids[2] = H5Tcopy(INT);
    H5Sclose(ids[0]), H5Pclose(ids[1]), H5Tclose(ids[2]);
}

static void begin(void) {
    H5Eset_auto2(H5E_DEFAULT, on_error, NULL);
    new_ids(first_ids);
}

/* Ids of one type are handed out in order. */
static void end(void) {
    hid_t last_ids[3];
    new_ids(last_ids);
    for (int type = 0; type < 3; type++)
        for (hid_t id = first_ids[type]; id < last_ids[type]; id++)
            CHECK(!H5Iis_valid(id));
    CHECK(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE | H5F_OBJ_DATASET | H5F_OBJ_GROUP | H5F_OBJ_ATTR) == 0);
    H5E_auto2_t handler;
    CHECK(H5Eget_auto2(H5E_DEFAULT, &handler, NULL) >= 0 && handler == on_error);
}

/* A dataset of ints. With `chunk` it can grow, and with `level` it is compressed. */
static hid_t create(hid_t place, const char *name, int rank, hsize_t *sizes, hsize_t *chunk, int level) {
    hid_t space = H5Screate_simple(rank, sizes, chunk ? SIZES(H5S_UNLIMITED, H5S_UNLIMITED, H5S_UNLIMITED) : NULL);
    hid_t list = H5Pcreate(H5P_DATASET_CREATE);
    if (chunk)
        H5Pset_chunk(list, rank, chunk);
    if (level)
        H5Pset_deflate(list, level);
    hid_t set = name ? H5Dcreate2(place, name, INT, space, D, list, D) : H5Dcreate_anon(place, INT, space, list, D);
    H5Sclose(space), H5Pclose(list);
    return set;
}

static void write_all(hid_t set) {
    H5Dwrite(set, INT, H5S_ALL, H5S_ALL, D, numbers);
}

/* Writes what `space` selects, from memory of that type. */
static void write_selected(hid_t set, hid_t type, hid_t space, hid_t transfer) {
    hid_t memory = H5Screate_simple(1, SIZES(H5Sget_select_npoints(space)), NULL);
    H5Dwrite(set, type, memory, space, transfer, numbers);
    H5Sclose(memory);
}

/* Known HDF5 calls on out.h5, in one process. usage: serial SCENE */
#include "strict.h"

#include <sys/stat.h>
#include <unistd.h>

static void names(hid_t file) {
    hid_t group = H5Gcreate2(file, "group", D, D, D);
    H5Dclose(create(group, "set", 1, SIZES(10), NULL, 0));
    H5Dclose(H5Dopen2(file, "/group//set", D));
    H5Dclose(H5Dopen2(file, "./group/set", D));
    H5Dclose(H5Dopen1(group, "/group/set"));
    H5Oclose(H5Oopen(group, "set", D));
    H5Oclose(H5Oopen_by_idx(file, "group", H5_INDEX_NAME, H5_ITER_INC, 0, D));
    H5O_info_t info;
#if H5_VERSION_GE(1, 12, 0)
    H5Oget_info_by_name3(group, "set", &info, H5O_INFO_BASIC, D);
    H5Oclose(H5Oopen_by_token(file, info.token));
#else
    H5Oget_info_by_name(group, "set", &info, D);
    H5Oclose(H5Oopen_by_addr(file, info.addr));
#endif
    H5Oclose(H5Oopen(file, "group", D));

    hobj_ref_t reference;
    H5Rcreate(&reference, group, "set", H5R_OBJECT, -1);
    hid_t set = H5Rdereference2(file, D, H5R_OBJECT, &reference);
    write_all(set), H5Dclose(set);

    set = create(file, NULL, 1, SIZES(20), NULL, 0);
    write_all(set), H5Olink(set, group, "late", D, D), write_all(set), H5Dclose(set);
    set = create(file, NULL, 1, SIZES(30), NULL, 0);
    write_all(set), H5Dclose(set);

    char long_name[601] = {0};
    H5Dclose(create(file, memset(long_name, 'x', 600), 1, SIZES(1), NULL, 0));

    hid_t other = H5Fcreate("other.h5", H5F_ACC_TRUNC, D, D);
    H5Dclose(create(other, "far", 1, SIZES(40), NULL, 0)), H5Fclose(other);
    H5Lcreate_external("other.h5", "/far", file, "near", D, D);
    set = H5Dopen2(file, "near", D);
    write_all(set), H5Dclose(set);

    CHECK(mkdir("elsewhere", 0700) == 0 && chdir("elsewhere") == 0);
    H5Dclose(create(group, "moved", 1, SIZES(1), NULL, 0)), H5Gclose(group);
}

static void selections(hid_t file) {
    hid_t set = create(file, "grid", 2, SIZES(20, 30), SIZES(5, 10), 1), space = H5Dget_space(set);
    write_all(set);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, SIZES(0, 8), SIZES(10, 7), SIZES(2, 1), SIZES(1, 4));
    for (int i = 0; i < 3; i++)
        write_selected(set, INT, space, D);
    H5Sselect_hyperslab(space, H5S_SELECT_OR, SIZES(3, 0), NULL, SIZES(1, 3), NULL);
    write_selected(set, INT, space, D);
    H5Sselect_elements(space, H5S_SELECT_SET, 2, SIZES(1, 1, 19, 29));
    write_selected(set, H5T_NATIVE_LLONG, space, D);
    H5Sselect_none(space);
    write_selected(set, INT, space, D);
    H5Sselect_all(space);
    H5Dread(set, INT, space, space, D, numbers);
    H5Sclose(space), H5Dclose(set);

    space = H5Screate(H5S_SCALAR), set = H5Dcreate1(file, "scalar", INT, space, D);
    write_all(set), H5Sclose(space), H5Dclose(set);
    space = H5Screate(H5S_NULL), set = H5Dcreate2(file, "null", INT, space, D, D, D);
    write_all(set), H5Sclose(space), H5Dclose(set);

    hid_t list = H5Pcreate(H5P_DATASET_CREATE);
    space = H5Screate_simple(2, SIZES(20, 30), NULL);
    H5Pset_virtual(list, space, ".", "grid", space);
    H5Dclose(H5Dcreate2(file, "virtual", INT, space, D, list, D));
    set = H5Dopen2(file, "virtual", D);
    H5Dread(set, INT, H5S_ALL, H5S_ALL, D, numbers);
    H5Sclose(space), H5Pclose(list), H5Dclose(set);
}

static void growth(hid_t file) {
    hid_t set = create(file, "series", 1, SIZES(100), SIZES(50), 0), twin = H5Dopen2(file, "series", D);
    write_all(set);
    H5Dset_extent(twin, SIZES(200));
    write_all(set);
    H5Dflush(set), H5Fflush(set, H5F_SCOPE_LOCAL), H5Fflush(file, H5F_SCOPE_GLOBAL);
    H5Iinc_ref(set), H5Dclose(set), write_all(set), H5Idec_ref(set), H5Dclose(twin);
    H5Fclose(H5Iget_file_id(file)), H5Fclose(H5Freopen(file));
}

static void chunks(hid_t file) {
    for (int level = 0; level < 2; level++) {
        hid_t set = create(file, level ? "packed" : "plain", 1, SIZES(100), SIZES(50), level);
        uint32_t filters;
        H5Dwrite_chunk(set, D, 0, SIZES(50), level ? 33 : 200, numbers);
#if H5_VERSION_GE(2, 0, 0)
        size_t size = 0;
        H5Dread_chunk2(set, D, SIZES(50), &filters, NULL, &size);
        H5Dread_chunk2(set, D, SIZES(50), &filters, numbers, &size);
#else
        H5Dread_chunk(set, D, SIZES(50), &filters, numbers);
#endif
        H5Dclose(set);
    }
}

static void attributes(hid_t file) {
    hid_t set = create(file, "set", 1, SIZES(1), NULL, 0), space = H5Screate_simple(1, SIZES(5), NULL);
    hid_t attribute = H5Acreate2(set, "note", INT, space, D, D);
    H5Awrite(attribute, INT, numbers), H5Aread(attribute, INT, numbers), H5Aread(attribute, INT, numbers);
    H5Aclose(attribute), H5Sclose(space), H5Dclose(set);
}

static herr_t on_old_error(void *unused) {
    return on_error(H5E_DEFAULT, NULL);
}

static void failures(hid_t file) {
    hid_t set = create(file, "set", 1, SIZES(10), NULL, 0), group = H5Gcreate2(file, "group", D, D, D);
    for (int old_handler = 0; old_handler < 2; old_handler++) {
        FAILS(H5Fopen("missing.h5", H5F_ACC_RDONLY, D));
        FAILS(H5Fopen(NULL, H5F_ACC_RDONLY, D));
        FAILS(H5Fcreate("refused.h5", H5F_ACC_TRUNC, D, 12345));
        FAILS(H5Dopen2(group, "missing", D));
        FAILS(H5Dopen2(group, NULL, D));
        FAILS(H5Dopen2(-1, "set", D));
        FAILS(H5Dopen2(INT, "set", D));
        FAILS(H5Dwrite(set, INT, H5S_ALL, 12345, D, numbers));
        FAILS(H5Dread(group, INT, H5S_ALL, H5S_ALL, D, numbers));
        FAILS(H5Dset_extent(set, SIZES(20)));
        FAILS(H5Aread(set, INT, numbers));
        FAILS(H5Fflush(INT, H5F_SCOPE_LOCAL));
        FAILS(H5Fclose(set));
        H5Eset_auto1(on_old_error, NULL);
    }
    H5Eset_auto2(H5E_DEFAULT, on_error, NULL);
    write_all(set), H5Dclose(set), H5Gclose(group);
}

/* After H5close, the ids start again. The dataset is opened by a route that no wrapper sees. */
static void restart(hid_t file) {
    hobj_ref_t reference;
    create(file, "first", 1, SIZES(10), NULL, 0), create(file, "second", 1, SIZES(20), NULL, 0);
    H5Rcreate(&reference, file, "second", H5R_OBJECT, -1);
    H5close();
    write_all(H5Rdereference2(H5Fopen("out.h5", H5F_ACC_RDWR, D), D, H5R_OBJECT, &reference));
    exit(0);
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    begin();
    hid_t file = H5Fcreate("out.h5", H5F_ACC_TRUNC, D, D);
#define SCENE(name) if (strcmp(argv[1], #name) == 0) name(file)
    SCENE(names);
    SCENE(selections);
    SCENE(growth);
    SCENE(chunks);
    SCENE(attributes);
    SCENE(failures);
    SCENE(restart);
    H5Fclose(file);
    end();
}

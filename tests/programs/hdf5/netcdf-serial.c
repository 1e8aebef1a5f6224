/* Uses every form of call on a NetCDF file.
 * usage: netcdf-serial classic|netcdf4 */
#include "check.h"

#include <netcdf.h>
#include <string.h>

#define AT(...) (size_t[]){__VA_ARGS__}
#define STEPS(...) (ptrdiff_t[]){__VA_ARGS__}

static double values[200];

int main(int argc, char **argv) {
    int is_enhanced = strcmp(argv[1], "netcdf4") == 0;
    int file, other, time, dimensions[2], grid, series, late, group, found;
    CHECK(!nc_create("out.nc", is_enhanced ? NC_NETCDF4 : 0, &file));
    CHECK(!nc_def_dim(file, "time", NC_UNLIMITED, &time));
    CHECK(!nc_def_dim(file, "y", 4, dimensions) && !nc_def_dim(file, "x", 10, dimensions + 1));
    CHECK(!nc_def_var(file, "grid", NC_DOUBLE, 2, dimensions, &grid) && !nc_def_var_fill(file, grid, NC_NOFILL, NULL));
    CHECK(!nc_def_var(file, "series", NC_FLOAT, 2, (int[]){time, dimensions[1]}, &series));
    if (is_enhanced) {
        CHECK(!nc_def_var_chunking(file, series, NC_CHUNKED, AT(2, 5)) && !nc_def_var_deflate(file, series, 0, 1, 4));
        CHECK(!nc_set_var_chunk_cache(file, series, 1 << 20, 101, 0.5));
        CHECK(!nc_def_grp(file, "inner", &group) && !nc_def_var(group, "grid", NC_SHORT, 1, &time, &found));
        CHECK(!nc_put_vara_double(group, found, AT(0), AT(2), values));
    }
    CHECK(!nc_put_att_text(file, grid, "units", 1, "K"));
    CHECK(is_enhanced || !nc_enddef(file));

    /* A second file has the same numbers for its variables. */
    CHECK(!nc_create("other.nc", 0, &other) && !nc_def_var(other, "scalar", NC_INT, 0, NULL, &found));
    CHECK(found == grid && !nc_enddef(other) && !nc_put_var_double(other, found, values) && !nc_close(other));

    CHECK(!nc_put_var_double(file, grid, values));
    CHECK(!nc_put_var1_double(file, grid, AT(1, 1), values));
    CHECK(!nc_put_vars_double(file, grid, AT(0, 0), AT(2, 5), STEPS(2, 2), values));
    CHECK(!nc_put_varm_double(file, grid, AT(0, 0), AT(2, 3), STEPS(1, 1), STEPS(1, 2), values));
    CHECK(nc_put_vara_double(file, grid, AT(9, 0), AT(1, 1), values) == NC_EINVALCOORDS);
    CHECK(nc_put_var_double(file, 77, values) == NC_ENOTVAR);
    for (size_t step = 0; step < 3; step++)
        CHECK(!nc_put_vara_double(file, series, AT(step, 0), AT(1, 10), values));
    CHECK(!nc_sync(file));

    CHECK(!nc_redef(file) && !nc_def_var(file, "late", NC_BYTE, 1, dimensions, &late) && !nc_enddef(file));
    /* Out of range, yet written. */
    CHECK(nc_put_var_int(file, late, (int[]){1, 2, 3, 1000}) == NC_ERANGE);
    CHECK(!nc_close(file));

    char units;
    CHECK(nc_open("missing.nc", NC_NOWRITE, &file) && !nc_open("out.nc", NC_NOWRITE, &file));
    CHECK(!nc_inq_varid(file, "series", &found) && !nc_get_var_double(file, found, values));
    CHECK(!nc_get_vara(file, grid, AT(0, 0), NULL, values) && !nc_get_att_text(file, grid, "units", &units));
    CHECK(!nc_close(file));

    CHECK(!nc_create("never.nc", NC_DISKLESS, &file) && !nc_close(file));
}

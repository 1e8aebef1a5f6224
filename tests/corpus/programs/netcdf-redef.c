/* Adds 24 variables to a classic netCDF file one by one, and writes each at once. */
#include "mode.h"

#include <netcdf.h>

int main(int argc, char **argv) {
    int file, cell, field, before;
    CHECK(nc_create("fields.nc", NC_64BIT_OFFSET, &file) == NC_NOERR);
    nc_set_fill(file, NC_NOFILL, &before);
    nc_def_dim(file, "cell", MIB / 2, &cell);
    for (int at = 0; at < 24; at++) {
        if (at > 0) nc_redef(file);
        nc_def_var(file, (char[]){'a' + at, 0}, NC_FLOAT, 1, &cell, &field);
        CHECK((IS_SLOW || at > 0 ? nc_enddef(file) : nc__enddef(file, 64 * KIB, 4, 0, 4)) == NC_NOERR);
        CHECK(nc_put_var_float(file, field, (float *)data) == NC_NOERR);
    }
    return nc_close(file);
}

/* A classic netCDF file of 128 MiB that is filled first, and then written whole. */
#include "mode.h"

#include <netcdf.h>

int main(int argc, char **argv) {
    int file, cell, fields[8], before;
    CHECK(nc_create("fields.nc", NC_64BIT_OFFSET, &file) == NC_NOERR);
    if (!IS_SLOW) nc_set_fill(file, NC_NOFILL, &before);
    nc_def_dim(file, "cell", 4 * MIB, &cell);
    for (int at = 0; at < 8; at++) nc_def_var(file, (char[]){'a' + at, 0}, NC_FLOAT, 1, &cell, fields + at);
    CHECK(nc_enddef(file) == NC_NOERR);
    for (int at = 0; at < 8; at++) CHECK(nc_put_var_float(file, fields[at], (float *)data) == NC_NOERR);
    return nc_close(file);
}

/* Writes six small variables in each of 100 steps, with nc_sync after each variable. */
#include "mode.h"

#include <netcdf.h>

int main(int argc, char **argv) {
    int file, shape[2], fields[6];
    CHECK(nc_create("history.nc", NC_NETCDF4, &file) == NC_NOERR);
    nc_def_dim(file, "time", NC_UNLIMITED, shape);
    nc_def_dim(file, "level", 64, shape + 1);
    for (int at = 0; at < 6; at++) {
        nc_def_var(file, (char[]){'a' + at, 0}, NC_FLOAT, 2, shape, fields + at);
        nc_def_var_chunking(file, fields[at], NC_CHUNKED, (size_t[]){100, 64});
    }
    CHECK(nc_enddef(file) == NC_NOERR);
    for (size_t step = 0; step < 100; step++)
        for (int at = 0; at < 6; at++) {
            CHECK(nc_put_vara(file, fields[at], (size_t[]){step, 0}, (size_t[]){1, 64}, data) == NC_NOERR);
            if (IS_SLOW) CHECK(nc_sync(file) == NC_NOERR);
        }
    return nc_close(file);
}

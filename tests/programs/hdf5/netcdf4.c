/* Writes three records of 50 floats to a NetCDF-4 file, and reads them back. */
#include "check.h"

#include <netcdf.h>

int main(void) {
    int file, dimensions[2], variable;
    float values[150] = {0};
    CHECK(!nc_create("out.nc", NC_NETCDF4, &file));
    CHECK(!nc_def_dim(file, "time", NC_UNLIMITED, dimensions) && !nc_def_dim(file, "x", 50, dimensions + 1));
    CHECK(!nc_def_var(file, "heat", NC_FLOAT, 2, dimensions, &variable));
    for (size_t step = 0; step < 3; step++)
        CHECK(!nc_put_vara_float(file, variable, (size_t[]){step, 0}, (size_t[]){1, 50}, values));
    CHECK(!nc_close(file) && !nc_open("out.nc", NC_NOWRITE, &file));
    CHECK(!nc_get_var_float(file, variable, values) && !nc_close(file));
}

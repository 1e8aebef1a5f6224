/* Each rank writes two records collectively and a row independently. Then rank 0 alone reads that row.
 * usage: netcdf-parallel classic|netcdf4 */
#include "check.h"

#include <mpi.h>
#include <netcdf.h>
#include <netcdf_par.h>
#include <string.h>

#define AT(...) (size_t[]){__VA_ARGS__}

static int values[1000];

int main(int argc, char **argv) {
    int rank, ranks, file, dimensions[3], series, rows;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank), MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int format = strcmp(argv[1], "netcdf4") == 0 ? NC_NETCDF4 : NC_64BIT_OFFSET;
    CHECK(!nc_create_par("out.nc", format, MPI_COMM_WORLD, MPI_INFO_NULL, &file));
    CHECK(!nc_def_dim(file, "time", NC_UNLIMITED, dimensions) && !nc_def_dim(file, "rank", ranks, dimensions + 1));
    CHECK(!nc_def_dim(file, "x", 25, dimensions + 2));
    CHECK(!nc_def_var(file, "series", NC_INT, 3, dimensions, &series));
    CHECK(!nc_def_var(file, "rows", NC_INT, 2, dimensions + 1, &rows));
    CHECK(!nc_put_att_text(file, rows, "units", 1, "K") && !nc_enddef(file));

    CHECK(!nc_var_par_access(file, series, NC_COLLECTIVE));
    for (size_t step = 0; step < 2; step++)
        CHECK(!nc_put_vara_int(file, series, AT(step, rank, 0), AT(1, 1, 25), values));
    CHECK(!nc_get_var_int(file, series, values));
    CHECK(!nc_var_par_access(file, rows, NC_INDEPENDENT));
    CHECK(!nc_put_vara_int(file, rows, AT(rank, 0), AT(1, 25), values) && !nc_close(file));

    CHECK(!nc_open_par("out.nc", NC_NOWRITE, MPI_COMM_WORLD, MPI_INFO_NULL, &file));
    CHECK(!nc_var_par_access(file, rows, NC_INDEPENDENT));
    CHECK(rank != 0 || !nc_get_vara_int(file, rows, AT(0, 0), AT(1, 25), values));
    CHECK(!nc_close(file));
    MPI_Finalize();
}

/* Two ranks use every form of PnetCDF's calls on a.nc, while b.nc is open with the same variable ids. */
#include "check.h"

#include <pnetcdf.h>

#define AT(...) ((MPI_Offset[]){__VA_ARGS__})
#define OK(call) CHECK((call) == NC_NOERR)

static int values[1000];

int main(void) {
    int rank, a, b, dimensions[3], grid, series, scalar, other, requests[2];
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    OK(ncmpi_create(MPI_COMM_WORLD, "a.nc", NC_CLOBBER, MPI_INFO_NULL, &a));
    OK(ncmpi_create(MPI_COMM_WORLD, "b.nc", NC_CLOBBER, MPI_INFO_NULL, &b));
    OK(ncmpi_def_dim(a, "time", NC_UNLIMITED, dimensions));
    OK(ncmpi_def_dim(a, "y", 2, dimensions + 1));
    OK(ncmpi_def_dim(a, "x", 10, dimensions + 2));
    OK(ncmpi_def_var(a, "grid", NC_DOUBLE, 2, dimensions + 1, &grid));
    OK(ncmpi_def_var(a, "series", NC_INT, 3, dimensions, &series));
    OK(ncmpi_enddef(a));
    OK(ncmpi_redef(a));
    OK(ncmpi_def_var(a, "scalar", NC_BYTE, 0, NULL, &scalar));
    OK(ncmpi_enddef(a));
    OK(ncmpi_def_var(b, "other", NC_SHORT, 0, NULL, &other));
    OK(ncmpi_enddef(b));

    OK(ncmpi_put_var_int_all(b, other, values));
    OK(ncmpi_put_vara_int_all(a, grid, AT(rank, 0), AT(1, 10), values));
    OK(ncmpi_put_vara_all(a, grid, AT(rank, 0), AT(1, 10), values, 10, MPI_INT));
    OK(ncmpi_put_vars_int_all(a, grid, AT(rank, 0), AT(1, 5), AT(1, 2), values));
    OK(ncmpi_put_varn_int_all(a, grid, 2, (MPI_Offset *[]){AT(rank, 0), AT(rank, 5)}, (MPI_Offset *[]){AT(1, 2), AT(1, 1)}, values));
    CHECK(ncmpi_put_vara_int_all(a, grid, AT(5, 0), AT(1, 10), values) == NC_EINVALCOORDS);
    CHECK(ncmpi_put_var_int_all(a, 99, values) == NC_ENOTVAR);
    CHECK(ncmpi_put_var_int_all(a, scalar, (int[]){1000}) == NC_ERANGE);

    OK(ncmpi_buffer_attach(a, 1000));
    OK(ncmpi_iput_varm(a, series, AT(0, rank, 0), AT(1, 1, 10), NULL, AT(10, 10, 1), values, 10, MPI_INT, requests));
    OK(ncmpi_bput_vara_int(a, series, AT(1, rank, 0), AT(1, 1, 10), values, requests + 1));
    OK(ncmpi_wait_all(a, 2, requests, NULL));
    /* Requests that are withdrawn add to no count of reads or writes. */
    OK(ncmpi_iput_vara_int(a, series, AT(0, rank, 0), AT(1, 1, 10), values, requests));
    OK(ncmpi_cancel(a, 1, requests, NULL));
    OK(ncmpi_iget_vara_int(a, series, AT(0, rank, 0), AT(1, 1, 10), values, NULL));
    OK(ncmpi_cancel(a, NC_GET_REQ_ALL, NULL, NULL));
    OK(ncmpi_buffer_detach(a));
    OK(ncmpi_sync(a));
    OK(ncmpi_get_var_int_all(a, series, values));
    OK(ncmpi_get_var_int_all(a, grid, values));
    OK(ncmpi_close(a));
    OK(ncmpi_close(b));

    CHECK(ncmpi_open(MPI_COMM_WORLD, "missing.nc", NC_NOWRITE, MPI_INFO_NULL, &a) != NC_NOERR);
    OK(ncmpi_open(MPI_COMM_WORLD, "a.nc", NC_NOWRITE, MPI_INFO_NULL, &a));
    OK(ncmpi_get_vard_all(a, grid, rank ? MPI_DATATYPE_NULL : MPI_DOUBLE, values, rank ? 0 : 1, MPI_DOUBLE));
    OK(ncmpi_mget_vara_int_all(a, 2, (int[]){grid, series}, (MPI_Offset *[]){AT(0, 0), AT(0, 0, 0)},
                               (MPI_Offset *[]){AT(1, 3), AT(1, 1, 7)}, (int *[]){values, values + 100}));
    OK(ncmpi_inq_varid(a, "series", &series));
    OK(ncmpi_begin_indep_data(a));
    OK(ncmpi_get_var1_int(a, series, AT(0, 0, 0), values));
    /* A buffer of no elements moves nothing, unless it has no datatype. */
    OK(ncmpi_get_vara(a, grid, AT(0, 0), AT(1, 10), values, 0, MPI_INT));
    OK(ncmpi_get_vara(a, grid, AT(0, 0), AT(1, 2), values, 0, MPI_DATATYPE_NULL));
    OK(ncmpi_iget_var1_int(a, series, AT(0, 0, 0), values, requests));
    OK(ncmpi_wait(a, 1, requests, NULL));
    OK(ncmpi_close(a));
    return MPI_Finalize();
}

/* One write with each kind of datatype, to a file that is named after its combiner. */
#include "job.h"

static void write_one(const char *name, MPI_Datatype type) {
    static char data[4096];
    MPI_File file = create(MPI_COMM_SELF, name);
    OK(MPI_File_write(file, data, 1, type, MPI_STATUS_IGNORE));
    OK(MPI_File_close(&file));
}

#define DERIVED(name, constructor, ...)  \
    OK(constructor(__VA_ARGS__, &type)); \
    OK(MPI_Type_commit(&type));          \
    write_one(name, type);               \
    OK(MPI_Type_free(&type));

int main(void) {
    int ones[] = {1, 1}, places[] = {0, 3}, two[] = {2}, eight[] = {8};
    MPI_Aint bytes[] = {0, 12};
    MPI_Datatype type, ints[] = {MPI_INT, MPI_INT};
    OK(MPI_Init(NULL, NULL));
    /* Every type holds 8 bytes. */
    write_one("NAMED", MPI_DOUBLE);
    DERIVED("DUP", MPI_Type_dup, MPI_DOUBLE)
    DERIVED("CONTIGUOUS", MPI_Type_contiguous, 2, MPI_INT)
    DERIVED("VECTOR", MPI_Type_vector, 2, 1, 3, MPI_INT)
    DERIVED("HVECTOR", MPI_Type_create_hvector, 2, 1, 12, MPI_INT)
    DERIVED("INDEXED", MPI_Type_indexed, 2, ones, places, MPI_INT)
    DERIVED("HINDEXED", MPI_Type_create_hindexed, 2, ones, bytes, MPI_INT)
    DERIVED("INDEXED_BLOCK", MPI_Type_create_indexed_block, 2, 1, places, MPI_INT)
    DERIVED("HINDEXED_BLOCK", MPI_Type_create_hindexed_block, 2, 1, bytes, MPI_INT)
    DERIVED("STRUCT", MPI_Type_create_struct, 2, ones, bytes, ints)
#ifndef MPI_ABI /* There Intel MPI aborts on writing these two. */
    DERIVED("SUBARRAY", MPI_Type_create_subarray, 1, eight, two, ones, MPI_ORDER_C, MPI_INT)
    DERIVED("DARRAY", MPI_Type_create_darray, 4, 0, 1, eight, (int[]){MPI_DISTRIBUTE_BLOCK},
            (int[]){MPI_DISTRIBUTE_DFLT_DARG}, (int[]){4}, MPI_ORDER_C, MPI_INT)
#endif
    DERIVED("RESIZED", MPI_Type_create_resized, MPI_DOUBLE, 0, 2000)
#if MPI_VERSION >= 4
    /* The older query for a combiner aborts on this one. */
    DERIVED("large", MPI_Type_contiguous_c, 2, MPI_INT)
#else
    DERIVED("large", MPI_Type_contiguous, 2, MPI_INT)
#endif
    return MPI_Finalize();
}

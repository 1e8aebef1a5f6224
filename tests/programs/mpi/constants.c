/* Prints, from the real header, each constant that the library knows by heart. An address is printed as the name
 * of its symbol. */
#include "job.h"

#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

static void print(const char *name, uintptr_t value) {
    Dl_info info;
    if (dladdr((void *)value, &info) && info.dli_sname)
        printf("%s %s\n", name, info.dli_sname);
    else
        printf("%s %ld\n", name, (long)value);
}

#define PRINT(name) print(#name, (uintptr_t)MPI_##name)

int main(void) {
    PRINT(COMM_WORLD), PRINT(COMM_SELF), PRINT(BYTE), PRINT(DATATYPE_NULL), PRINT(INFO_NULL);
    PRINT(STATUS_IGNORE), PRINT(STATUSES_IGNORE);
    PRINT(MAX_INFO_KEY), PRINT(MAX_INFO_VAL), PRINT(MAX_LIBRARY_VERSION_STRING);
    PRINT(COMBINER_NAMED), PRINT(COMBINER_DUP), PRINT(COMBINER_CONTIGUOUS), PRINT(COMBINER_VECTOR);
    PRINT(COMBINER_HVECTOR), PRINT(COMBINER_INDEXED), PRINT(COMBINER_HINDEXED), PRINT(COMBINER_INDEXED_BLOCK);
    PRINT(COMBINER_HINDEXED_BLOCK), PRINT(COMBINER_STRUCT), PRINT(COMBINER_SUBARRAY), PRINT(COMBINER_DARRAY);
    PRINT(COMBINER_F90_REAL), PRINT(COMBINER_F90_COMPLEX), PRINT(COMBINER_F90_INTEGER), PRINT(COMBINER_RESIZED);
    print("handle", sizeof(MPI_Request));
    print("status", sizeof(MPI_Status));
    print("error", offsetof(MPI_Status, MPI_ERROR));
#if defined OPEN_MPI && !defined MPI_ABI_VERSION
    print("bytes", offsetof(MPI_Status, _ucount));
#elif defined MPICH && !defined MPI_ABI_VERSION
    print("bytes", offsetof(MPI_Status, count_lo));
#endif
    return 0;
}

/* An MPI of no known family, with -DLIBRARY, and else a program for it. Its handles are addresses that nobody
 * may look into, and it prints every call that it gets. */
#include "files.h"

int MPI_Init(int *argc, char ***argv);
int MPI_File_open(void *comm, const char *name, int mode, void *info, void **file);
int MPI_File_write_at(void *file, long long at, const void *data, int count, void *type, void *status);
int MPI_Wait(void *request, void *status);
int MPI_Finalize(void);

#ifdef LIBRARY
int PMPI_Initialized(int *flag) {
    return puts("initialized");
}

int PMPI_Comm_rank(void *comm, int *rank) {
    return puts("rank");
}

int MPI_Init(int *argc, char ***argv) {
    return puts("init") < 0;
}

int MPI_File_open(void *comm, const char *name, int mode, void *info, void **file) {
    return printf("open %p %s %d %p %p\n", comm, name, mode, info, (void *)file) < 0;
}

int MPI_File_write_at(void *file, long long at, const void *data, int count, void *type, void *status) {
    append_bytes("out.dat", count);
    return printf("write %p %lld %p %d %p %p\n", file, at, data, count, type, status) < 0;
}

int MPI_Wait(void *request, void *status) {
    return printf("wait %p %p\n", request, status);
}

int MPI_Finalize(void) {
    return puts("finalize") < 0;
}
#else
#define HANDLE(number) (void *)(0x7700000000 + number)

int main(void) {
    CHECK(MPI_Init(NULL, NULL) == 0);
    CHECK(MPI_File_open(HANDLE(1), "out.dat", 5, HANDLE(2), HANDLE(3)) == 0);
    CHECK(MPI_File_write_at(HANDLE(4), 1LL << 40, HANDLE(5), 100, HANDLE(6), NULL) == 0);
    printf("%d\n", MPI_Wait(HANDLE(7), NULL));
    return MPI_Finalize();
}
#endif

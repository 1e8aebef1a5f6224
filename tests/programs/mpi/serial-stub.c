/* A stand-in for MPI such as sequential MUMPS has, with -DLIBRARY, and else a program for it. A real MPI is
 * loaded too, as some other library's dependency would be, and is never started. */
#include "files.h"

int MPI_Init(int *argc, char ***argv);
int MPI_Finalize(void);

#ifdef LIBRARY
int MPI_Init(int *argc, char ***argv) { return 0; }
int MPI_Finalize(void) { return 0; }
#else
int main(void) {
    CHECK(MPI_Init(NULL, NULL) == 0);
    append_bytes("out.dat", 100);
    return MPI_Finalize();
}
#endif

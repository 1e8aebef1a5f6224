/* Three lines make 70, 20 and 10% of the same calls, each on a file of its own. With MPI, every rank does. */
#include "files.h"
#ifdef WITH_MPI
#include <mpi.h>
#endif

static char block[512];

static inline void save_field(int fd) {
    CHECK(pwrite(fd, block, sizeof block, 0) > 0); /* site: most.dat */
}

__attribute__((noinline)) void save_step(int most, int some, int few) {
    for (int n = 0; n < 7; n++) save_field(most);
    for (int n = 0; n < 2; n++) CHECK(pwrite(some, block, sizeof block, 0) > 0); /* site: some.dat */
    CHECK(pwrite(few, block, sizeof block, 0) > 0); /* site: few.dat */
}

int main(void) {
#ifdef WITH_MPI
    MPI_Init(NULL, NULL);
#endif
    int flags = O_CREAT | O_WRONLY;
    int most = open("most.dat", flags, 0644), some = open("some.dat", flags, 0644), few = open("few.dat", flags, 0644);
    for (int step = 0; step < 120000; step++) save_step(most, some, few);
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}

// I/O before MPI_Init and after MPI_Finalize counts too, including on a descriptor that stays open
// throughout.
//
// ranks: 2
// expect: before.dat POSIX_BYTES_WRITTEN 200
// expect: during.dat POSIX_BYTES_WRITTEN 400
// expect: after.dat POSIX_BYTES_WRITTEN 600
// expect: throughout.dat POSIX_BYTES_WRITTEN 1200
#include "check.h"

#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

static int throughout;

static void append(const char *name, int n) {
    static char buf[300];
    int fd = open(name, O_CREAT | O_WRONLY | O_APPEND, 0644);
    CHECK(write(fd, buf, n) == n && close(fd) == 0);
    CHECK(write(throughout, buf, n) == n);
}

int main(int argc, char **argv) {
    throughout = open("throughout.dat", O_CREAT | O_WRONLY | O_APPEND, 0644);
    append("before.dat", 100);
    CHECK(MPI_Init(&argc, &argv) == MPI_SUCCESS);
    append("during.dat", 200);
    CHECK(MPI_Finalize() == MPI_SUCCESS);
    append("after.dat", 300);
    return 0;
}

/* Calls functions that glibc gained after 2.28, or that it has exported under new names since then. */
#include "check.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

int main(void) {
    struct stat about;
    struct statx more;
    int from = open("from.dat", O_CREAT | O_RDWR, 0600), to = open("to.dat", O_CREAT | O_WRONLY, 0600), ends[2];
    CHECK(pwrite(from, "0123456789", 10, 0) == 10 && copy_file_range(from, NULL, to, NULL, 10, 0) == 10);
    CHECK(stat("from.dat", &about) == 0 && fstat(from, &about) == 0 && statx(AT_FDCWD, "from.dat", 0, 0, &more) == 0);
    /* The pipe takes over both numbers, and its byte is not to.dat's. */
    CHECK(close_range(from, to, 0) == 0 && pipe(ends) == 0 && write(ends[1], "x", 1) == 1);
}

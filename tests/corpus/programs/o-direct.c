/* Reads a file of 16 MiB in pages, past the page cache and its read-ahead. */
#include "mode.h"

int main(int argc, char **argv) {
    int fd = open("in.dat", O_RDONLY | (IS_SLOW ? O_DIRECT : 0));
    CHECK(posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED) == 0);
    while (read(fd, data, 4 * KIB) > 0) {}
    return close(fd);
}

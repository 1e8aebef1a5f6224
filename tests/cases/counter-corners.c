// Hundreds of distinct access sizes, a read past the end, the stat calls of current glibc and mmap must all
// be counted truly.
//
// expect: sizes.dat POSIX_BYTES_WRITTEN 45150
// expect: sizes.dat POSIX_SIZE_WRITE_0_100 100
// expect: sizes.dat POSIX_SIZE_WRITE_100_1K 200
// expect: sizes.dat POSIX_MAX_BYTE_READ 99
// expect: meta.dat POSIX_STATS 3
// expect: meta.dat POSIX_MMAPS 1
#include "check.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

int main(void) {
    static char buf[300];
    struct stat st;
    int fd = open("sizes.dat", O_CREAT | O_RDWR, 0644);
    for (int n = 1; n <= 300; n++)
        CHECK(write(fd, buf, n) == n);
    CHECK(pread(fd, buf, 100, 0) == 100);
    CHECK(pread(fd, buf, 100, 1000000) == 0); /* No byte is read out there. */

    fd = open("meta.dat", O_CREAT | O_RDWR, 0644);
    CHECK(write(fd, "data", 4) == 4);
    CHECK(stat("meta.dat", &st) == 0 && lstat("meta.dat", &st) == 0);
    CHECK(fstat(fd, &st) == 0 && st.st_size == 4);
    char *map = mmap(NULL, 4, PROT_READ, MAP_SHARED, fd, 0);
    CHECK(map != MAP_FAILED && map[3] == 'a');
    return 0;
}

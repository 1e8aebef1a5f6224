/* Writes a file of 8 MiB, has it dropped from the page cache, and then uses it.
 * usage: uncached map|read-thrice FILE
 * With `map` it touches 100 pages, and prints its major faults. */
#include "files.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

static char bytes[8 << 20];

static long major_faults(void) {
    struct rusage usage;
    CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
    return usage.ru_majflt;
}

int main(int argc, char **argv) {
    int fd = open(argv[2], O_CREAT | O_RDWR, 0644);
    CHECK(write(fd, memset(bytes, 1, sizeof bytes), sizeof bytes) == sizeof bytes);
    CHECK(fsync(fd) == 0 && posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED) == 0);
    if (strcmp(argv[1], "map") != 0) {
        for (int pass = 0; pass < 3; pass++)
            CHECK(pread(fd, bytes, sizeof bytes, 0) == sizeof bytes);
        return 0;
    }
    char *mapped = mmap(NULL, sizeof bytes, PROT_READ, MAP_SHARED, fd, 0);
    CHECK(mapped != MAP_FAILED && madvise(mapped, sizeof bytes, MADV_RANDOM) == 0);
    long before = major_faults();
    for (int page = 0; page < 100; page++)
        CHECK(mapped[page << 16] == 1);
    printf("%ld\n", major_faults() - before);
    return 0;
}

/* Another preloaded tool. It counts the program's writes, and logs that count through libc itself. */
#include "files.h"

#include <dlfcn.h>

static size_t writes;

static ssize_t next_write(int fd, const void *bytes, size_t size) {
    ssize_t (*next)(int, const void *, size_t) = dlsym(RTLD_NEXT, "write");
    return next(fd, bytes, size);
}

ssize_t write(int fd, const void *bytes, size_t size) {
    writes++;
    return next_write(fd, bytes, size);
}

__attribute__((constructor)) static void start(void) {
    CHECK(close(open_to_append("shim.txt")) == 0);
}

__attribute__((destructor)) static void report(void) {
    FILE *log = fopen("shim.txt", "a");
    CHECK(log && fprintf(log, "%zu writes\n", writes) > 0 && fclose(log) == 0);
}

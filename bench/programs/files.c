/* Create COUNT files, write 10 bytes to each and close it.
 * usage: files COUNT     prints the resident bytes at the end, and the ns that a tracer adds to a file
 * Each batch is timed against one made with raw system calls, which also remove the files unseen. */
#include "timing.h"

#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { BATCH = 100, TIMED_BATCHES = 99, FLAGS = O_CREAT | O_WRONLY };

static void through_libc(const char *name) {
    int fd = open(name, FLAGS, 0600);
    CHECK(write(fd, "0123456789", 10) == 10 && close(fd) == 0);
}

static void unseen(const char *name) {
    long fd = unseen_syscall(SYS_openat, AT_FDCWD, name, FLAGS, 0600);
    CHECK(unseen_syscall(SYS_write, fd, "0123456789", 10) == 10 && unseen_syscall(SYS_close, fd) == 0);
}

static double ns_per_file(void (*make)(const char *), long first, long end) {
    double start = now_ns();
    for (long i = first; i < end; i++) {
        char name[32];
        snprintf(name, sizeof name, "file-%07ld.dat", i);
        make(name);
        CHECK(unseen_syscall(SYS_unlinkat, AT_FDCWD, name, 0) == 0);
    }
    return (now_ns() - start) / (end - first);
}

static long resident_bytes(void) {
    char text[4096] = {0};
    long fd = unseen_syscall(SYS_openat, AT_FDCWD, "/proc/self/smaps_rollup", O_RDONLY);
    CHECK(unseen_syscall(SYS_read, fd, text, sizeof text - 1) > 0);
    return atol(strstr(text, "Rss:") + strlen("Rss:")) * 1024;
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    long count = atol(argv[1]);
    double added[TIMED_BATCHES];
    size_t timed = 0;
    for (long first = 0; first < count; first += BATCH) {
        long end = first + BATCH < count ? first + BATCH : count;
        double ns = ns_per_file(through_libc, first, end);
        if (count - first <= TIMED_BATCHES * BATCH) /* Only the last files: the tables are fullest then. */
            added[timed++] = ns - ns_per_file(unseen, first, end);
    }
    printf("%ld %.1f\n", resident_bytes(), median(added, timed));
    return 0;
}

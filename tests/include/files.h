/* Steps that many test programs take on the way to their point. All are async-signal-safe. */
#ifndef FILES_H
#define FILES_H
#include "check.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A descriptor for writing at the end of `name`, which is created if need be. */
static inline int open_to_append(const char *name) {
    int fd = open(name, O_CREAT | O_WRONLY | O_APPEND, 0644);
    CHECK(fd >= 0);
    return fd;
}

/* Write `size` bytes, 4096 at most, in one call. */
static inline void write_bytes(int fd, size_t size) {
    static const char zeroes[4096] = {0};
    CHECK(size <= sizeof zeroes && write(fd, zeroes, size) == (ssize_t)size);
}

/* One open, one write and one close. */
static inline void append_bytes(const char *name, size_t size) {
    int fd = open_to_append(name);
    write_bytes(fd, size);
    CHECK(close(fd) == 0);
}

static inline void expect_success_of(pid_t child) {
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

#endif

/* Enough I/O for many stacks to be sampled in it. Async-signal-safe. */
#ifndef BUSY_H
#define BUSY_H
#include "files.h"

#define BUSY_WRITES 20000

/* The calling function is the innermost on the stack. */
static inline __attribute__((always_inline)) void write_busily(const char *name) {
    int fd = open(name, O_CREAT | O_WRONLY, 0644);
    for (int n = 0; n < BUSY_WRITES; n++) CHECK(pwrite(fd, "x", 1, 0) == 1);
    CHECK(close(fd) == 0);
}

#endif

/* What every test program uses to state a fact about its own run. Include it first. */
#ifndef CHECK_H
#define CHECK_H
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <stdio.h>
#include <stdlib.h>

/* The harness fails any run that prints "check failed", whatever its exit status. */
#define CHECK(fact)                                                          \
    do {                                                                     \
        if (!(fact)) {                                                       \
            fprintf(stderr, "check failed, line %d: %s\n", __LINE__, #fact); \
            exit(1);                                                         \
        }                                                                    \
    } while (0)

#endif

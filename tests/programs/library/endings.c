/* Write 100 bytes through each of POSIX and stdio, then end in the way that the argument names.
 * usage: endings abort|segfault|overflow|exit_group|wait|killed-at SYSCALL... */
#include "files.h"
#include "filter.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>

static int overflow_the_stack(volatile char *outer) {
    volatile char frame[256] = {*outer};
    CHECK(access("out.dat", F_OK) == 0); /* So that the stack most likely ends inside a wrapper. */
    return overflow_the_stack(frame) + frame[1];
}

int main(int argc, char **argv) {
    CHECK(argc >= 2 && setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0);
    append_bytes("out.dat", 100);
    FILE *stream = fopen("out.txt", "w");
    CHECK(stream && fprintf(stream, "%100s", "") == 100 && fflush(stream) == 0);

    if (strcmp(argv[1], "abort") == 0)
        abort();
    if (strcmp(argv[1], "segfault") == 0)
        *(volatile int *)NULL = 1;
    if (strcmp(argv[1], "overflow") == 0 && setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 20, 1 << 20}) == 0)
        overflow_the_stack("");
    if (strcmp(argv[1], "exit_group") == 0)
        syscall(SYS_exit_group, 0);
    if (strcmp(argv[1], "wait") == 0 && puts("waiting") >= 0 && fflush(stdout) == 0)
        pause();
    CHECK(strcmp(argv[1], "killed-at") == 0);
    /* Behind the tracer's back, since it would stop on seeing a filter. */
    int (*unseen_prctl)(int, ...) = dlsym(dlopen("libc.so.6", RTLD_NOW), "prctl");
    for (int i = 2; i < argc; i++)
        CHECK(unseen_prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, filter_that_kills_at(atoi(argv[i]))) == 0);
    return 0;
}

// Under a 256 MiB address space limit the tracer must leave the program most of it, and must cope when
// memory runs out.
//
// warns: no memory to write the log
// expect: early.dat POSIX_BYTES_WRITTEN 8
// expect: late.dat POSIX_BYTES_WRITTEN 4
#include "check.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static int reserve(size_t n) {
    return mmap(NULL, n, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
}

int main(int argc, char **argv) {
    if (argc == 1) { /* Start again, so that the tracer starts under the limit too. */
        CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){256 << 20, 256 << 20}) == 0);
        execl("/proc/self/exe", argv[0], "again", (char *)NULL);
        CHECK(!"exec failed");
    }
    int early = open("early.dat", O_CREAT | O_WRONLY, 0644);
    CHECK(write(early, "data", 4) == 4 && reserve(160 << 20));
    for (size_t n = 64 << 20; n >= 4096; n /= 2) /* Use up the address space... */
        while (reserve(n))
            continue;
    for (void *volatile p = argv; p;) /* ...and what is left in the heap. */
        p = malloc(16);
    CHECK(write(early, "more", 4) == 4);
    CHECK(write(open("late.dat", O_CREAT | O_WRONLY, 0644), "data", 4) == 4);
    return 0;
}

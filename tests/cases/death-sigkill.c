// Everything done before a SIGKILL must be in the log, although no exit code ever runs.
//
// exit: nonzero
// expect: out.dat POSIX_WRITES 10
// expect: out.dat POSIX_BYTES_WRITTEN 40960
// expect: out.txt STDIO_BYTES_WRITTEN 100
#include "check.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

int main(void) {
    static char buf[4096];
    int fd = open("out.dat", O_CREAT | O_WRONLY, 0644);
    for (int i = 0; i < 10; i++)
        CHECK(write(fd, buf, sizeof buf) == sizeof buf);
    FILE *f = fopen("out.txt", "w");
    CHECK(f && fwrite(buf, 1, 100, f) == 100 && fflush(f) == 0);
    raise(SIGKILL);
    CHECK(!"still alive after SIGKILL");
}

// Under a 1 MiB file size limit the tracer's own files must not raise SIGXFSZ, and a short write counts
// what was written.
//
// expect: out.dat POSIX_WRITES 2
// expect: out.dat POSIX_BYTES_WRITTEN 1048576
#include "check.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

int main(int argc, char **argv) {
    static char buf[1000000];
    if (argc == 1) { /* Start again, so that the tracer starts under the limit too. */
        CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, 1 << 20}) == 0);
        signal(SIGXFSZ, SIG_DFL);
        execl("/proc/self/exe", argv[0], "again", (char *)NULL);
        CHECK(!"exec failed");
    }
    int fd = open("out.dat", O_CREAT | O_WRONLY, 0644);
    CHECK(write(fd, buf, sizeof buf) == sizeof buf);
    CHECK(write(fd, buf, sizeof buf) == 48576);
    CHECK(signal(SIGXFSZ, SIG_IGN) == SIG_DFL);
    CHECK(write(fd, buf, 1) == -1 && errno == EFBIG);
    signal(SIGXFSZ, SIG_DFL);
    return 0;
}

// errno must be 0 at the start of main, untouched by calls that succeed, and the kernel's own value after
// calls that fail.
//
// expect: out.dat POSIX_WRITES 1
// expect: out.dat POSIX_BYTES_WRITTEN 4
// expect: out.dat POSIX_BYTES_READ 0
// expect: missing.dat POSIX_OPENS 0
#include "check.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static int mismatches;

static void compare(int ok, int wanted, const char *what) {
    if (!ok || errno != wanted) {
        fprintf(stderr, "check failed: %s: errno %d, wanted %d\n", what, errno, wanted);
        mismatches++;
    }
}
#define GIVES(wanted, call) (errno = EDOM, compare(call, wanted, #call))
#define KEEPS(call) GIVES(EDOM, call)

int main(void) {
    char buf[4];
    int fd, ends[2];
    FILE *f;
    compare(1, 0, "start of main");
    GIVES(ENOENT, open("missing.dat", O_RDONLY) == -1);
    KEEPS((fd = open("out.dat", O_CREAT | O_WRONLY, 0644)) >= 0);
    KEEPS(write(fd, "data", 4) == 4);
    GIVES(EBADF, read(fd, buf, 4) == -1);
    GIVES(EINVAL, lseek(fd, -1, SEEK_SET) == -1);
    GIVES(EEXIST, open("out.dat", O_CREAT | O_EXCL | O_WRONLY, 0644) == -1);
    KEEPS(close(fd) == 0);
    GIVES(EBADF, close(fd) == -1);
    GIVES(ENOENT, fopen("missing.dat", "r") == NULL);
    KEEPS((f = fopen("out.txt", "w")) != NULL);
    KEEPS(fwrite("data", 1, 4, f) == 4 && fclose(f) == 0);
    /* A tracer's own lseek or ftell fails on a pipe, and its getcwd in a deleted directory. */
    CHECK(pipe(ends) == 0 && (f = fdopen(ends[0], "r")) != NULL);
    KEEPS(write(ends[1], "42 ", 3) == 3);
    KEEPS(fscanf(f, "%d", &fd) == 1 && fd == 42);
    CHECK(mkdir("gone", 0755) == 0 && chdir("gone") == 0 && rmdir("../gone") == 0);
    KEEPS(open("../out.txt", O_RDONLY) >= 0);
    return mismatches != 0;
}

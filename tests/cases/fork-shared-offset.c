// A descriptor's position is shared with children, however they start, so theirs moves the parent's.
//
// expect: fork.dat POSIX_MAX_BYTE_WRITTEN 119
// expect: vfork.dat POSIX_MAX_BYTE_WRITTEN 119
// expect: vfork.dat POSIX_BYTES_WRITTEN 120
// expect: system.dat POSIX_MAX_BYTE_WRITTEN 24
// expect: popen.dat POSIX_MAX_BYTE_WRITTEN 24
// expect: spawn.dat POSIX_MAX_BYTE_WRITTEN 24
#include "files.h"

#include <spawn.h>

enum { FD = 9 };
#define WRITES_FIVE "printf child >&9"

static void begin(const char *name) {
    int fd = open(name, O_CREAT | O_WRONLY, 0644);
    CHECK(dup2(fd, FD) == FD && close(fd) == 0);
    write_bytes(FD, 10);
}

int main(void) {
    pid_t child;
    begin("fork.dat");
    if ((child = fork()) == 0)
        write_bytes(FD, 100), _exit(0);
    expect_success_of(child);
    write_bytes(FD, 10);

    begin("vfork.dat");
    if ((child = vfork()) == 0)
        write_bytes(FD, 100), _exit(0);
    expect_success_of(child);
    write_bytes(FD, 10);

    begin("system.dat");
    CHECK(system(WRITES_FIVE) == 0);
    write_bytes(FD, 10);

    begin("popen.dat");
    CHECK(pclose(popen(WRITES_FIVE, "r")) == 0);
    write_bytes(FD, 10);

    begin("spawn.dat");
    CHECK(posix_spawnp(&child, "sh", NULL, NULL, (char *[]){"sh", "-c", WRITES_FIVE, NULL}, environ) == 0);
    expect_success_of(child);
    write_bytes(FD, 10);
    return 0;
}

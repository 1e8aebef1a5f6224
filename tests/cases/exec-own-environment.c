// An environment that the program builds itself is passed on as it is, and earlier I/O is still logged.
//
// expect: before.dat POSIX_BYTES_WRITTEN 10
#include "files.h"

#include <spawn.h>

int main(void) {
    char *args[] = {"env", NULL}, *environment[] = {"ONLY=this", NULL};
    pid_t child;
    append_bytes("before.dat", 10);
    CHECK(posix_spawn(&child, "/usr/bin/env", NULL, NULL, args, environment) == 0);
    expect_success_of(child);
    execve("/usr/bin/env", args, environment);
    CHECK(!"exec failed");
}

// A child that shares our memory but not our descriptors must not change what the parent's lead to.
//
// expect: parent.dat POSIX_BYTES_WRITTEN 20
// expect: child.dat POSIX_BYTES_WRITTEN 7
#include "files.h"

#include <sched.h>
#include <signal.h>

static int fd;

static int replace_descriptor(void *unused) {
    CHECK(dup2(open_to_append("child.dat"), fd) == fd);
    write_bytes(fd, 7);
    _exit(0);
}

int main(void) {
    static _Alignas(16) char stack[64 << 10];
    fd = open_to_append("parent.dat");
    write_bytes(fd, 10);
    expect_success_of(clone(replace_descriptor, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, NULL));
    write_bytes(fd, 10);
    return 0;
}

// A handler that interrupts I/O may fork, and the child may do I/O there and leave by _exit or exec.
//
// expect: main.dat POSIX_WRITES 20000
// expect: child.dat POSIX_BYTES_WRITTEN 40
#include "files.h"
#include "timer.h"

enum { CHILDREN = 40, WRITES = 20000 };
static volatile sig_atomic_t children;

static void on_timer(int number) {
    pid_t child = _Fork();
    if (child == 0) {
        append_bytes("child.dat", 1);
        if (children % 2)
            execl("/bin/true", "true", (char *)NULL);
        _exit(0);
    }
    expect_success_of(child);
    if (++children < CHILDREN)
        interrupt_soon(on_timer);
}

int main(void) {
    interrupt_soon(on_timer);
    for (int i = 0; i < WRITES || children < CHILDREN; i++) {
        int fd = open_to_append("main.dat");
        if (i < WRITES)
            write_bytes(fd, 1);
        CHECK(close(fd) == 0);
    }
    return 0;
}

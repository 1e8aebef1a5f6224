// A fork handler that was registered before the tracer's runs before it in the child, and its I/O counts too.
//
// flags: -pthread
// expect: handler.dat POSIX_BYTES_WRITTEN 3
// expect: child.dat POSIX_BYTES_WRITTEN 4
#include "files.h"

#include <pthread.h>

static void in_child(void) { append_bytes("handler.dat", 3); }

static void install(void) { CHECK(pthread_atfork(NULL, NULL, in_child) == 0); }
__attribute__((section(".preinit_array"), used)) static void (*before_constructors)(void) = install;

int main(void) {
    pid_t child = fork();
    if (child == 0) {
        append_bytes("child.dat", 4);
        _exit(0);
    }
    expect_success_of(child);
    return 0;
}

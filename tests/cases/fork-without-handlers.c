// Children of _Fork and of a raw clone run no fork handlers, yet count only their own bytes.
//
// expect: shared.dat POSIX_WRITES 4
// expect: shared.dat POSIX_BYTES_WRITTEN 1111
// expect: shared.dat POSIX_MAX_BYTE_WRITTEN 1110
// expect: own.dat POSIX_BYTES_WRITTEN 14
#include "files.h"

#include <signal.h>
#include <sys/syscall.h>

static void work_in(pid_t child, int fd, size_t size) {
    if (child == 0) {
        write_bytes(fd, size);
        append_bytes("own.dat", 7);
        _exit(0);
    }
    expect_success_of(child);
}

int main(void) {
    int fd = open("shared.dat", O_CREAT | O_WRONLY, 0644);
    write_bytes(fd, 1000);
    work_in(syscall(SYS_clone, SIGCHLD, NULL, NULL, NULL, NULL), fd, 100);
    work_in(_Fork(), fd, 10);
    write_bytes(fd, 1);
    return 0;
}

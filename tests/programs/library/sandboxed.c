/* Write 10 bytes, restrict this process so that a tracer's own system calls are fatal, and write more.
 * usage: sandboxed strict|filter|refused */
#include "files.h"
#include "filter.h"

#include <string.h>
#include <sys/syscall.h>

int main(int argc, char **argv) {
    int fd = open_to_append("out.dat");
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, NULL) == -1); /* Only a question. */
    write_bytes(fd, 10);
    if (strcmp(argv[1], "strict") == 0) {
        if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) != 0)
            return 1;
        write_bytes(fd, 5);
        syscall(SYS_exit, 0);
    }
    int flags = strcmp(argv[1], "refused") == 0 ? -1 : 0;
    struct sock_fprog *filter = filter_that_kills_at(SYS_lseek);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, filter) == flags);
    pid_t child = fork();
    if (child != 0)
        expect_success_of(child);
    write_bytes(fd, child == 0 ? 2 : 3);
    return 0;
}

// A program may seek, become another and end through `syscall`.
//
// expect: seeking.dat POSIX_MAX_BYTE_WRITTEN 1009
// expect: before.dat POSIX_BYTES_WRITTEN 3
// expect: after.dat POSIX_BYTES_WRITTEN 4
#include "files.h"

#include <sys/syscall.h>

int main(int argc, char **argv) {
    if (argc == 2) {
        append_bytes("after.dat", 4);
        syscall(SYS_exit_group, 0);
    }
    int fd = open("seeking.dat", O_CREAT | O_WRONLY, 0644);
    CHECK(syscall(SYS_lseek, fd, 1000L, SEEK_SET) == 1000);
    write_bytes(fd, 10);
    append_bytes("before.dat", 3);
    char *arguments[] = {argv[0], "again", NULL};
    syscall(SYS_execve, "/proc/self/exe", arguments, environ);
    CHECK(!"exec failed");
}

/* Write 16 MiB through libc, or past it as a program with system calls of its own does.
 * usage: unseen libc|raw */
#include "files.h"

#include <string.h>
#include <sys/syscall.h>

static long raw_write(int fd, const void *bytes, size_t size) {
#ifdef __x86_64__
    long result;
    __asm__ volatile("syscall" : "=a"(result) : "a"(SYS_write), "D"(fd), "S"(bytes), "d"(size) : "rcx", "r11", "memory");
    return result;
#else
    return syscall(SYS_write, fd, bytes, size);
#endif
}

int main(int argc, char **argv) {
    static char block[16 << 20];
    CHECK(argc == 2);
    int fd = open_to_append("out.dat");
    long written = strcmp(argv[1], "raw") == 0 ? raw_write(fd, block, sizeof block) : write(fd, block, sizeof block);
    CHECK(written == sizeof block);
    return 0;
}

// Bad pointers, descriptors, lengths and names must get the kernel's own error, and count no bytes.
//
// flags: -w -fno-builtin -U_FORTIFY_SOURCE
// expect: good.dat POSIX_WRITES 1
// expect: good.dat POSIX_BYTES_WRITTEN 10
// expect: good.dat POSIX_BYTES_READ 0
#include "files.h"

#include <errno.h>
#include <limits.h>
#include <linux/fs.h>
#include <stdint.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/uio.h>

/* The runner compares what this prints with what a bare run prints. */
#define TRY(call)                                     \
    do {                                              \
        errno = 0;                                    \
        long result = (long)(call);                   \
        int error = errno;                            \
        printf("%s: %ld %d\n", #call, result, error); \
    } while (0)

static void with_name(const char *name) {
    struct stat st;
    struct statx stx;
    TRY(open(name, O_RDONLY));
    TRY(openat(AT_FDCWD, name, O_CREAT | O_WRONLY, 0644));
    TRY(creat(name, 0644));
    TRY(fopen(name, "r"));
    TRY(stat(name, &st));
    TRY(lstat(name, &st));
    TRY(fstatat(AT_FDCWD, name, &st, 0));
    TRY(statx(AT_FDCWD, name, 0, STATX_SIZE, &stx));
    TRY(access(name, R_OK));
    TRY(truncate(name, 0));
    TRY(unlink(name));
    TRY(rename(name, "other.dat"));
    TRY(rename("good.dat", name));
    TRY(link("good.dat", name));
    TRY(symlink("good.dat", name));
    TRY(readlink(name, (char *)&st, 8));
    TRY(mkdir(name, 0755));
    TRY(rmdir(name));
    TRY(chmod(name, 0644));
    TRY(chdir(name));
    TRY(execv(name, (char *[]){"x", NULL}));
    /* These fail before the kernel looks at the name. */
    TRY(openat(AT_FDCWD, name, O_TMPFILE | O_RDONLY, 0644));
    TRY(fstatat(AT_FDCWD, name, &st, 0x7fff0000));
    TRY(unlinkat(AT_FDCWD, name, 0x7fff0000));
    TRY(renameat2(AT_FDCWD, name, AT_FDCWD, name, 0x7fff0000));
    TRY(fopen(name, "?"));
    TRY(truncate(name, -1));
    TRY(access(name, 0x7fff0000));
}

static void with_descriptor(int fd) {
    char byte;
    struct stat st;
    TRY(read(fd, &byte, 1));
    TRY(pwrite(fd, &byte, 1, 0));
    TRY(lseek(fd, 0, SEEK_SET));
    TRY(fstat(fd, &st));
    TRY(fsync(fd));
    TRY(ftruncate(fd, 0));
    TRY(posix_fallocate(fd, 0, 1));
    TRY(flock(fd, LOCK_SH));
    TRY(dup(fd));
    TRY(dup2(fd, 100));
    TRY(fcntl(fd, F_DUPFD, 0));
    TRY(fdopen(fd, "r"));
    TRY(openat(fd, "good.dat", O_RDONLY));
    TRY(fchdir(fd));
    TRY(mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, 0));
    TRY(close(fd));
}

static void with_memory(int fd, void *bad) {
    TRY(pread(fd, bad, 5, 0));
    TRY(write(fd, bad, 5));
    TRY(readv(fd, bad, 3));
    TRY(pwritev(fd, bad, 3, 0));
    TRY(pwritev(fd, &(struct iovec){bad, 5}, 1, 0));
    TRY(fstat(fd, bad));
    TRY(fcntl(fd, F_SETLK, bad));
    TRY(ioctl(fd, FICLONERANGE, bad));
    TRY(execve("/bin/sh", (char *[]){bad ? bad : (char *)1, NULL}, NULL));
}

int main(void) {
    static char long_name[3 * PATH_MAX];
    char *page = mmap(NULL, 2 * getpagesize(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *forbidden = page + getpagesize();
    CHECK(mprotect(forbidden, getpagesize(), PROT_NONE) == 0);
    int fd = open("good.dat", O_CREAT | O_RDWR, 0644);
    write_bytes(fd, 10);

    const char *unterminated = memset(forbidden - 8, 'x', 8);
    const char *names[] = {NULL, (char *)1, forbidden, unterminated, "", "good.dat/below",
                           memset(long_name, 'n', sizeof long_name - 1)};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        with_name(names[i]);
    const int descriptors[] = {-1, INT_MIN, 999, 1 << 20, INT_MAX};
    for (size_t i = 0; i < sizeof descriptors / sizeof *descriptors; i++)
        with_descriptor(descriptors[i]);
    with_memory(fd, NULL);
    with_memory(fd, forbidden);

    TRY(sendfile(fd, fd, (off_t *)forbidden, 1));
    TRY(copy_file_range(fd, (off_t *)forbidden, fd, (off_t *)forbidden, 1, 0));
    TRY(splice(fd, (off_t *)forbidden, 1, NULL, 1, 0));
    TRY(writev(fd, &(struct iovec){page, 1}, -1));
    TRY(writev(fd, &(struct iovec){page, 1}, INT_MAX));
    TRY(pread(fd, page, 1, -1));
    TRY(pread(fd, page, 1, LONG_MAX));
    TRY(pread(fd, page, SIZE_MAX, 0));
    TRY(lseek(fd, 0, 99));
    TRY(dup2(fd, -1));
    TRY(dup3(fd, fd, 0));
    TRY(close_range(9, 3, 0));
    TRY(mkstemp(strcpy(page, "no-pattern")));
    return 0;
}

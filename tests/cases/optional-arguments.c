// Every flag and optional argument must reach libc: modes, lock structures, and long argument lists.
//
// expect: flags.dat POSIX_BYTES_WRITTEN 30
// expect: flags.dat POSIX_MAX_BYTE_WRITTEN 29
// expect: format.txt STDIO_BYTES_WRITTEN 63
// expect: format.txt STDIO_BYTES_READ 63
#include "files.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/uio.h>

static mode_t mode_of(int fd) {
    struct stat st;
    CHECK(fstat(fd, &st) == 0);
    return st.st_mode & 07777;
}

static void modes_and_flags(void) {
    umask(0);
    CHECK(mode_of(open("a.dat", O_CREAT | O_WRONLY, 0613)) == 0613);
    CHECK(mode_of(openat(AT_FDCWD, "b.dat", O_CREAT | O_WRONLY, 0624)) == 0624);
    CHECK(mode_of(open("/dev/shm", O_TMPFILE | O_WRONLY, 0635)) == 0635);
    CHECK(fcntl(dup3(0, 50, O_CLOEXEC), F_GETFD) == FD_CLOEXEC && fcntl(0, F_DUPFD, 70) == 70);
    CHECK(fcntl(mkostemps((char[]){"tempXXXXXX.dat"}, 4, O_APPEND), F_GETFL) & O_APPEND);
    CHECK(fcntl(fileno(fopen("a.dat", "re")), F_GETFD) == FD_CLOEXEC);
    CHECK(fopen("a.dat", "wx") == NULL && errno == EEXIST);
    CHECK(renameat2(AT_FDCWD, "a.dat", AT_FDCWD, "b.dat", RENAME_NOREPLACE) == -1 && errno == EEXIST);
}

static void descriptor_arguments(void) {
    int fd = open("flags.dat", O_CREAT | O_RDWR, 0644), other = open("flags.dat", O_RDWR), waiting;
    struct iovec ten = {"0123456789", 10};
    CHECK(pwritev2(fd, &ten, 1, -1, 0) == 10 && lseek(fd, 0, SEEK_CUR) == 10);
    CHECK(pwritev2(fd, &ten, 1, 0, RWF_APPEND) == 10);
    CHECK(close_range(fd, fd, CLOSE_RANGE_CLOEXEC) == 0); /* Marks it, and leaves it open. */
    CHECK(fcntl(fd, F_SETFL, O_APPEND) == 0 && writev(fd, &ten, 1) == 10 && lseek(fd, 0, SEEK_CUR) == 30);
    CHECK(ioctl(other, FIONREAD, &waiting) == 0 && waiting == 30);

    /* A tracer that opened and closed this file itself would drop the lock. */
    struct flock lock = {.l_type = F_WRLCK, .l_start = 5, .l_len = 7}, asked = {.l_type = F_WRLCK};
    CHECK(fcntl(fd, F_SETLK, &lock) == 0 && mode_of(fd) == 0644 && access("flags.dat", R_OK) == 0);
    CHECK(fcntl(other, F_OFD_GETLK, &asked) == 0 && asked.l_start == 5 && asked.l_len == 7);
}

/* More integers and more doubles than fit in registers. */
static void long_argument_lists(void) {
    char line[128];
    int n[7];
    double d;
    FILE *f = fopen("format.txt", "w+");
    CHECK(fprintf(f, "%d %d %d %d %d %d %d %g %g %g %g %g %g %g %g %g %g %Lg %s\n", 1, 2, 3, 4, 5, 6, 7, .5,
                  1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5, 8.5, 9.5, 10.5L, "end") == 63);
    rewind(f);
    CHECK(fscanf(f, "%d %d %d %d %d %d %d %lf", n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, &d) == 8);
    CHECK(n[0] == 1 && n[6] == 7 && d == .5 && fgets(line, sizeof line, f));
    CHECK(strcmp(line, " 1.5 2.5 3.5 4.5 5.5 6.5 7.5 8.5 9.5 10.5 end\n") == 0);
}

int main(void) {
    modes_and_flags();
    descriptor_arguments();
    long_argument_lists();
    return 0;
}

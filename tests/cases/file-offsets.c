// Offsets must follow the kernel: O_APPEND writes at the end, duplicates share a position, and separate
// opens do not.
//
// expect: append.dat POSIX_MAX_BYTE_WRITTEN 1099
// expect: dup.dat POSIX_MAX_BYTE_WRITTEN 299
// expect: dup.dat POSIX_BYTES_WRITTEN 300
// expect: dup.dat POSIX_DUPS 2
// expect: twice.dat POSIX_MAX_BYTE_WRITTEN 99
// expect: twice.dat POSIX_BYTES_WRITTEN 200
// expect: handover.dat STDIO_BYTES_WRITTEN 100
// expect: handover.dat POSIX_BYTES_READ 100
#include "check.h"

#include <fcntl.h>
#include <unistd.h>

int main(void) {
    static char buf[1000];
    int a = open("append.dat", O_CREAT | O_WRONLY, 0644);
    CHECK(write(a, buf, 1000) == 1000 && close(a) == 0);
    a = open("append.dat", O_WRONLY | O_APPEND);
    CHECK(write(a, buf, 100) == 100 && lseek(a, 0, SEEK_CUR) == 1100);

    a = open("dup.dat", O_CREAT | O_WRONLY, 0644);
    int b = dup(a), c = fcntl(a, F_DUPFD_CLOEXEC, 0);
    CHECK(write(a, buf, 100) == 100 && close(a) == 0);
    CHECK(write(b, buf, 100) == 100 && write(c, buf, 100) == 100 && lseek(b, 0, SEEK_CUR) == 300);

    a = open("twice.dat", O_CREAT | O_WRONLY, 0644);
    b = open("twice.dat", O_WRONLY);
    CHECK(write(a, buf, 100) == 100 && write(b, buf, 100) == 100 && lseek(b, 0, SEEK_END) == 100);

    /* From descriptor to stream (as array libraries do) and from stream to descriptor (as C++ does). */
    FILE *f = fdopen(fcntl(open("handover.dat", O_CREAT | O_WRONLY, 0644), F_DUPFD, 0), "w");
    CHECK(f && fwrite(buf, 1, 100, f) == 100 && fclose(f) == 0);
    CHECK((f = fopen("handover.dat", "r")) && read(fileno(f), buf, sizeof buf) == 100);
    return 0;
}

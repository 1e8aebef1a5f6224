// With default settings, 20,000 files must all be counted, as must the large file that is written last.
//
// expect: f*.dat POSIX_OPENS 20000
// expect: f*.dat POSIX_BYTES_WRITTEN 200000
// expect: last.dat POSIX_BYTES_WRITTEN 1048576
#include "check.h"

#include <fcntl.h>
#include <unistd.h>

int main(void) {
    static char big[1 << 20];
    for (int i = 0; i < 20000; i++) {
        char name[32];
        snprintf(name, sizeof name, "f%05d.dat", i);
        int fd = open(name, O_CREAT | O_EXCL | O_WRONLY, 0644);
        CHECK(write(fd, "0123456789", 10) == 10 && close(fd) == 0);
    }
    CHECK(write(open("last.dat", O_CREAT | O_WRONLY, 0644), big, sizeof big) == sizeof big);
    return 0;
}

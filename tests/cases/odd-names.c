// Names with spaces, tabs, newlines, percent signs or bytes that are not UTF-8, and very long paths, must
// each get their own record.
//
// expect: with?space.dat POSIX_BYTES_WRITTEN 1
// expect: with?tab.dat POSIX_BYTES_WRITTEN 2
// expect: with?newline.dat POSIX_BYTES_WRITTEN 3
// expect: raw*byte.dat POSIX_BYTES_WRITTEN 9
// expect: raw*byte.dat POSIX_OPENS 2
// expect: format?s?n.dat POSIX_BYTES_WRITTEN 6
// expect: nnnnnnnn* POSIX_BYTES_WRITTEN 7
// expect: deep.dat POSIX_BYTES_WRITTEN 8
#include "check.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void put(const char *name, int n) {
    struct stat st;
    int fd = open(name, O_CREAT | O_EXCL | O_WRONLY, 0644);
    CHECK(write(fd, "12345678", n) == n && close(fd) == 0);
    CHECK(stat(name, &st) == 0 && st.st_size == n);
}

int main(void) {
    char name[256] = {0};
    put("with space.dat", 1);
    put("with\ttab.dat", 2);
    put("with\nnewline.dat", 3);
    put("raw\377byte.dat", 4);
    put("raw\376byte.dat", 5);
    put("format%s%n.dat", 6);
    put(memset(name, 'n', 255), 7);
    memset(name, 'd', 255);
    for (int i = 0; i < 12; i++) /* Over 3000 characters, yet under PATH_MAX. */
        CHECK(mkdir(name, 0755) == 0 && chdir(name) == 0);
    put("deep.dat", 8);
    return 0;
}

// The checking variants that _FORTIFY_SOURCE puts in place of fprintf, fgets, fread, open, read and pread
// must be counted.
//
// flags: -O2 -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
// expect: out.txt STDIO_BYTES_WRITTEN 20
// expect: out.txt STDIO_BYTES_READ 20
// expect: raw.dat POSIX_OPENS 3
// expect: raw.dat POSIX_BYTES_READ 20
#include "check.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

int main(void) {
    char buf[64];
    volatile int ten = 10, flags = O_RDONLY; /* Unknown at compile time, so checked at run time. */
    FILE *f = fopen("out.txt", "w+");
    CHECK(f && fprintf(f, "%9d\n", ten) == 10 && fprintf(f, "%9s\n", "end") == 10);
    rewind(f);
    CHECK(fgets(buf, ten + 1, f) && strcmp(buf, "       10\n") == 0);
    CHECK(fread(buf, 1, ten, f) == 10 && memcmp(buf, "      end\n", 10) == 0 && fclose(f) == 0);
    CHECK(write(open("raw.dat", O_CREAT | O_WRONLY, 0644), "0123456789", 10) == 10);
    CHECK(read(open("raw.dat", flags), buf, ten) == 10 && buf[9] == '9');
    CHECK(pread(openat(AT_FDCWD, "raw.dat", flags), buf, ten, 0) == 10 && buf[0] == '0');
    return 0;
}

// Inlined getc_unlocked and putc_unlocked move bytes without a call, up to a close, a seek or the exit.
//
// flags: -O2
// expect: closed.txt STDIO_BYTES_WRITTEN 10003
// expect: closed.txt STDIO_BYTES_READ 5010
// expect: left-open.txt STDIO_BYTES_WRITTEN 5000
#include "check.h"

static void put(FILE *f, int count) {
    while (count--)
        CHECK(putc_unlocked('x', f) == 'x');
}

static void get(FILE *f, int count) {
    while (count--)
        CHECK(getc_unlocked(f) == 'x');
}

int main(void) {
    char some[5];
    FILE *f = fopen("closed.txt", "w");
    put(f, 5000);
    CHECK(fwrite("xxx", 1, 3, f) == 3);
    put(f, 5000);
    CHECK(fclose(f) == 0 && (f = fopen("closed.txt", "r")));
    get(f, 5000);
    CHECK(fread(some, 1, 5, f) == 5 && fseek(f, 9000, SEEK_SET) == 0);
    get(f, 5);
    CHECK(fclose(f) == 0);
    put(fopen("left-open.txt", "w"), 5000);
    return 0;
}

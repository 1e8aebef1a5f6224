// The unlocked stdio functions, putc, getc, getline and fscanf move bytes too and must be counted.
//
// flags: -O0 -fno-builtin
// expect: unlocked.txt STDIO_BYTES_WRITTEN 11
// expect: unlocked.txt STDIO_BYTES_READ 11
// expect: chars.txt STDIO_BYTES_WRITTEN 100
// expect: chars.txt STDIO_BYTES_READ 100
// expect: getline.txt STDIO_BYTES_READ 9
// expect: fscanf.txt STDIO_BYTES_READ 5
#include "check.h"

#include <string.h>

static FILE *holding(const char *name, const char *text) {
    FILE *f = fopen(name, "w+");
    CHECK(f && fputs(text, f) >= 0);
    rewind(f);
    return f;
}

int main(void) {
    char buf[16], *line = NULL;
    size_t room = 0;
    int number;
    FILE *f = fopen("unlocked.txt", "w+");
    CHECK(f && fwrite_unlocked("abcde", 1, 5, f) == 5 && fputs_unlocked("line\n", f) >= 0);
    CHECK(fputc_unlocked('!', f) == '!');
    rewind(f);
    CHECK(fread_unlocked(buf, 1, 5, f) == 5 && fgets_unlocked(buf, sizeof buf, f));
    CHECK(strcmp(buf, "line\n") == 0 && fgetc_unlocked(f) == '!');
    CHECK((f = fopen("chars.txt", "w+")) != NULL);
    for (int i = 0; i < 100; i++)
        CHECK(putc(i, f) == i);
    rewind(f);
    for (int i = 0; i < 100; i++)
        CHECK(getc(f) == i);
    CHECK(getline(&line, &room, holding("getline.txt", "one line\n")) == 9);
    CHECK(fscanf(holding("fscanf.txt", "12345"), "%d", &number) == 1 && number == 12345);
    return 0;
}

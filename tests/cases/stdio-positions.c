// A stream's bytes and offsets stay true through appending, seeking, ungetc, a partial item, scanf across refills,
// many variadic arguments and wide characters.
//
// expect: append.txt STDIO_MAX_BYTE_WRITTEN 1009
// expect: shared.txt STDIO_MAX_BYTE_WRITTEN 4049
// expect: seek.txt STDIO_MAX_BYTE_READ 904
// expect: seek.txt STDIO_BYTES_READ 8
// expect: items.txt STDIO_BYTES_READ 1000
// expect: numbers.txt STDIO_BYTES_READ 60000
// expect: numbers.txt STDIO_MAX_BYTE_READ 59999
// expect: many.txt STDIO_BYTES_WRITTEN 36
// expect: wide.txt STDIO_BYTES_WRITTEN 6
// expect: wide.txt STDIO_BYTES_READ 6
#include "check.h"

#include <locale.h>
#include <string.h>
#include <wchar.h>

static FILE *holding_1000(const char *name, const char *mode) {
    FILE *f = fopen(name, "w");
    CHECK(fprintf(f, "%1000s", "") == 1000 && fclose(f) == 0);
    return fopen(name, mode);
}

int main(void) {
    char text[1200];
    FILE *f = holding_1000("append.txt", "a");
    CHECK(fputs("01234", f) >= 0 && fputs("56789", f) >= 0 && fclose(f) == 0);

    FILE *other = fopen("shared.txt", "a");
    CHECK((f = fopen("shared.txt", "a")));
    for (int i = 0; i < 5; i++) {
        CHECK(i == 0 || (fprintf(other, "%1000s", "") == 1000 && fflush(other) == 0));
        CHECK(fwrite("0123456789", 1, 10, f) == 10 && fflush(f) == 0);
    }

    f = holding_1000("seek.txt", "r");
    CHECK(ungetc(getc(f), f) == ' ' && fread(text, 1, 3, f) == 3);
    CHECK(fseek(f, -100, SEEK_END) == 0 && fread(text, 1, 5, f) == 5);

    CHECK(fread(text, 300, 4, holding_1000("items.txt", "r")) == 3);

    f = fopen("numbers.txt", "w+");
    for (int i = 0; i < 10000; i++)
        CHECK(fprintf(f, "%5d\n", i) == 6);
    rewind(f);
    for (int i = 0, number; i < 10000; i++)
        CHECK(fscanf(f, "%d ", &number) == 1 && number == i);

    /* More of each kind than there are registers for. */
    f = fopen("many.txt", "w+");
    CHECK(fprintf(f, "%d%d%d%d%d%d%d%d%d%.1f%.1f%.1f%.1f%.1f%.1f%.1f%.1f%.1f", 1, 2, 3, 4, 5, 6, 7, 8, 9, .1, .2, .3,
                  .4, .5, .6, .7, .8, .9) == 36);
    rewind(f);
    CHECK(fgets(text, sizeof text, f) && strcmp(text, "1234567890.10.20.30.40.50.60.70.80.9") == 0);

    wchar_t wide[8];
    CHECK(setlocale(LC_CTYPE, "C.UTF-8") && (f = fopen("wide.txt", "w+")));
    CHECK(fputwc(L'\u00e9', f) != WEOF && fputws(L"a\u20ac", f) >= 0);
    rewind(f);
    CHECK(fgetws(wide, 8, f) && wcscmp(wide, L"\u00e9a\u20ac") == 0);
    return 0;
}

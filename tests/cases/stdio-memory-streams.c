// Streams without a descriptor work as ever, and their bytes are charged to no file.
//
// expect: real.txt STDIO_BYTES_WRITTEN 4
// expect: real.txt STDIO_BYTES_READ 0
// expect: behind.dat POSIX_BYTES_WRITTEN 6
#include "files.h"

#include <string.h>
#include <wchar.h>

static ssize_t forward(void *fd, const char *bytes, size_t size) {
    return write(*(int *)fd, bytes, size);
}

int main(void) {
    char text[16] = "42 rest", *grown;
    wchar_t *wide;
    size_t size;
    int number, behind = open_to_append("behind.dat");
    FILE *real = fopen("real.txt", "w+");
    CHECK(real && fputs("real", real) >= 0 && dup2(fileno(real), STDIN_FILENO) == 0 && fclose(real) == 0);

    FILE *f = fmemopen(text, sizeof text, "r");
    CHECK(f && fscanf(f, "%d", &number) == 1 && number == 42 && fgetc(f) == ' ' && fclose(f) == 0);
    CHECK((f = open_memstream(&grown, &size)) && fprintf(f, "%9000d", 1) == 9000 && fclose(f) == 0);
    CHECK(size == 9000);
    CHECK((f = open_wmemstream(&wide, &size)) && fputws(L"wide", f) >= 0 && fclose(f) == 0 && size == 4);
    f = fopencookie(&behind, "w", (cookie_io_functions_t){.write = forward});
    CHECK(f && fwrite("cookie", 1, 6, f) == 6 && fflush(NULL) == 0 && fclose(f) == 0);
    return 0;
}

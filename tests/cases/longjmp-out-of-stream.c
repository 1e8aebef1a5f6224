// A handler jumps out of the first call on a stream whose descriptor was reassigned. Inlined bytes still count.
//
// flags: -O2
// expect: before.txt STDIO_BYTES_WRITTEN 1
// expect: after.txt STDIO_BYTES_WRITTEN 6
#include "files.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

static sigjmp_buf back;

static void on_fault(int number) { siglongjmp(back, 1); }

int main(void) {
    const char *unreadable = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    FILE *stream = fopen("before.txt", "w");
    CHECK(unreadable != MAP_FAILED && signal(SIGSEGV, on_fault) != SIG_ERR);
    CHECK(stream && fputc('x', stream) == 'x' && fflush(stream) == 0);
    CHECK(dup2(open("after.txt", O_CREAT | O_WRONLY, 0644), fileno(stream)) >= 0);
    if (sigsetjmp(back, 1) == 0)
        CHECK(fwrite_unlocked(unreadable, 1, 100, stream) == 0 && !"the write returned");
    CHECK(fputc('x', stream) == 'x');
    for (int count = 0; count < 5; count++)
        CHECK(putc_unlocked('x', stream) == 'x');
    return fclose(stream);
}

// Jumping out of a handler abandons the wrapper that it interrupted; later I/O is counted all the same.
//
// expect: after.dat POSIX_OPENS 2000
// expect: after.dat POSIX_BYTES_WRITTEN 2000
// expect: after.txt STDIO_BYTES_WRITTEN 2000
#include "files.h"
#include "timer.h"

#include <setjmp.h>

static sigjmp_buf back;

static void on_timer(int number) {
    siglongjmp(back, 1);
}

static void work_until_interrupted(int round, int never_ready) {
    char byte;
    interrupt_soon(on_timer);
    if (round % 4 == 0)
        CHECK(read(never_ready, &byte, 1) < 0 && !"the read returned");
    if (round % 4 == 1) /* Calls that keep coming take the tracer's shortest path. */
        for (int fd = open_to_append("busy.dat");;)
            CHECK(write(fd, "1234567", 1 + round % 7) > 0);
    for (;;) { /* New names make its state grow. */
        static unsigned files;
        char name[32];
        snprintf(name, sizeof name, "busy-%u.dat", round % 4 == 2 ? files++ : 0);
        append_bytes(name, 1 + round % 7);
    }
}

int main(void) {
    int ends[2];
    FILE *stream = fopen("after.txt", "w");
    CHECK(stream && pipe(ends) == 0);
    for (volatile int round = 0; round < 2000; round++) {
        if (sigsetjmp(back, 1) == 0)
            work_until_interrupted(round, ends[0]);
        closefrom(ends[1] + 1);
        append_bytes("after.dat", 1);
        CHECK(fputc('x', stream) == 'x');
    }
    return 0;
}

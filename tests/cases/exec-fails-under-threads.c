// While one thread tries an exec that fails, the calls of the others are counted all the same.
//
// expect: busy.dat POSIX_WRITES 30000
#include "files.h"

#include <pthread.h>
#include <stdatomic.h>

static atomic_int finished;

static void *keep_busy(void *unused) {
    int fd = open_to_append("busy.dat");
    for (int i = 0; i < 30000; i++)
        write_bytes(fd, 1);
    finished = 1;
    return NULL;
}

int main(void) {
    pthread_t thread;
    append_bytes("not-a-program", 10);
    CHECK(pthread_create(&thread, NULL, keep_busy, NULL) == 0);
    for (int i = 0; i < 20 && !finished; i++) {
        execlp("no-such-program", "x", (char *)NULL);
        execl("./not-a-program", "x", (char *)NULL);
        usleep(1000);
    }
    return pthread_join(thread, NULL);
}

// A thread with a PTHREAD_STACK_MIN stack must start and do the process's first I/O, so wrappers need
// little stack and little TLS.
//
// flags: -Wl,-z,now
// expect: open.dat POSIX_BYTES_WRITTEN 8192
// expect: openat.dat POSIX_BYTES_WRITTEN 8192
// expect: stream.dat STDIO_BYTES_WRITTEN 8192
#include "check.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

static void *worker(void *unused) {
    char buf[2048]; /* The program's own share of the stack. */
    memset(buf, 'x', sizeof buf);
    int fd = open("open.dat", O_CREAT | O_WRONLY | O_APPEND, 0644);
    CHECK(write(fd, buf, sizeof buf) == sizeof buf && close(fd) == 0);
    FILE *f = fopen("stream.dat", "a");
    CHECK(f && fwrite(buf, 1, sizeof buf, f) == sizeof buf && fclose(f) == 0);
    fd = openat(AT_FDCWD, "openat.dat", O_CREAT | O_WRONLY | O_APPEND, 0644);
    CHECK(write(fd, buf, sizeof buf) == sizeof buf && close(fd) == 0);
    return NULL;
}

int main(void) {
    pthread_attr_t attr;
    pthread_t threads[4];
    CHECK(pthread_attr_init(&attr) == 0 && pthread_attr_setstacksize(&attr, PTHREAD_STACK_MIN) == 0);
    for (int i = 0; i < 4; i++)
        CHECK(pthread_create(&threads[i], &attr, worker, NULL) == 0);
    for (int i = 0; i < 4; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    return 0;
}

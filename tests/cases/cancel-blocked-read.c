// Cancelling a thread blocked in read or fread must unwind through the tracer, run the cleanup handlers and
// leave no lock held.
//
// flags: -fexceptions
// expect: cleanup.dat POSIX_WRITES 2
// expect: fifo POSIX_BYTES_READ 4
// expect: fifo STDIO_BYTES_READ 3
#include "check.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

static int fifo, cleanups;
static FILE *stream;

static void cleanup(void *unused) {
    int fd = open("cleanup.dat", O_CREAT | O_WRONLY | O_APPEND, 0644);
    CHECK(write(fd, "c", 1) == 1 && close(fd) == 0);
    cleanups++;
}

static void *reader(void *use_stdio) {
    char byte;
    pthread_cleanup_push(cleanup, NULL);
    long n = use_stdio ? (long)fread(&byte, 1, 1, stream) : read(fifo, &byte, 1);
    CHECK(n < 0 && !"the read returned");
    pthread_cleanup_pop(0);
    return NULL;
}

int main(void) {
    char buf[4];
    CHECK(mkfifo("fifo", 0644) == 0 && (fifo = open("fifo", O_RDWR)) >= 0);
    CHECK((stream = fopen("fifo", "r")) != NULL);
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        void *result;
        CHECK(pthread_create(&thread, NULL, reader, i ? stream : NULL) == 0);
        usleep(100000);
        CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
        CHECK(result == PTHREAD_CANCELED && cleanups == i + 1);
    }
    CHECK(write(fifo, "1234567", 7) == 7);
    CHECK(read(fifo, buf, 4) == 4 && fread(buf, 1, 3, stream) == 3 && buf[0] == '5');
    return 0;
}

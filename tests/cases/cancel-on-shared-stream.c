// A thread that is cancelled while it waits on a stream that others use leaves that stream unlocked.
//
// flags: -pthread
// expect: fifo STDIO_BYTES_READ 21
#include "files.h"

#include <pthread.h>
#include <sys/stat.h>

static void *wait_for_a_byte(void *stream) {
    CHECK(fgetc(stream) == EOF && !"the read returned");
    return NULL;
}

int main(void) {
    CHECK(mkfifo("fifo", 0600) == 0);
    int writer = open("fifo", O_RDWR);
    FILE *stream = fopen("fifo", "r");
    CHECK(stream && write(writer, "x", 1) == 1 && fgetc(stream) == 'x');
    for (int round = 0; round < 20; round++) {
        pthread_t thread;
        void *result;
        CHECK(pthread_create(&thread, NULL, wait_for_a_byte, stream) == 0);
        CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
        CHECK(ftrylockfile(stream) == 0);
        funlockfile(stream);
        CHECK(write(writer, "x", 1) == 1 && fgetc(stream) == 'x');
    }
    return 0;
}

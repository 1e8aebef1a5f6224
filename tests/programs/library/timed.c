/* Three threads write 100, 200 and 300 bytes. Then a read waits on a named pipe, and its duration is printed in ns. */
#include "files.h"

#include <pthread.h>
#include <sys/stat.h>
#include <time.h>

static long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000L + time.tv_nsec;
}

static void *work(void *bytes) {
    append_bytes("threads.dat", (size_t)bytes);
    return NULL;
}

int main(void) {
    for (size_t bytes = 100; bytes <= 300; bytes += 100) {
        pthread_t thread;
        CHECK(!pthread_create(&thread, NULL, work, (void *)bytes) && !pthread_join(thread, NULL));
    }
    CHECK(mkfifo("fifo", 0600) == 0);
    int fifo = open("fifo", O_RDWR);
    if (fork() == 0) {
        usleep(400000);
        _exit(write(fifo, "x", 1) != 1);
    }
    char byte;
    long start = now();
    CHECK(read(fifo, &byte, 1) == 1);
    printf("%ld\n", now() - start);
    CHECK(wait(NULL) > 0);
    return 0;
}

// exit, _exit and exec while other threads are in the middle of I/O neither hang nor crash.
//
// expect: main.dat POSIX_BYTES_WRITTEN 120
#include "files.h"

#include <pthread.h>
#include <semaphore.h>

static sem_t started;

static void *keep_busy(void *unused) {
    FILE *stream = fopen("busy.txt", "a");
    for (int i = 0;; i++) {
        char name[32];
        snprintf(name, sizeof name, "busy%d.dat", i % 500);
        append_bytes(name, 1);
        fputs(name, stream);
        if (i == 20)
            sem_post(&started);
    }
}

static void leave_while_busy(int way) {
    pthread_t thread;
    CHECK(sem_init(&started, 0, 0) == 0);
    for (int i = 0; i < 3; i++)
        CHECK(pthread_create(&thread, NULL, keep_busy, NULL) == 0 && sem_wait(&started) == 0);
    append_bytes("main.dat", 10);
    if (way == 0)
        exit(0);
    if (way == 1)
        _exit(0);
    execl("/bin/true", "true", (char *)NULL);
    CHECK(!"exec failed");
}

int main(void) {
    for (int i = 0; i < 12; i++) {
        pid_t child = fork();
        if (child == 0)
            leave_while_busy(i % 3);
        expect_success_of(child);
    }
    return 0;
}

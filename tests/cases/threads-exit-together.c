// Threads that end the process at the same moment leave one whole log, as does a last thread that
// outlives main.
//
// expect: racing.dat POSIX_BYTES_WRITTEN 80
// expect: last.dat POSIX_BYTES_WRITTEN 5
#include "files.h"

#include <pthread.h>

static pthread_barrier_t ready;
static pthread_t main_thread;

static void *race_to_exit(void *unused) {
    append_bytes("racing.dat", 1);
    pthread_barrier_wait(&ready);
    _exit(0);
}

static void *outlive_main(void *unused) {
    CHECK(pthread_join(main_thread, NULL) == 0);
    append_bytes("last.dat", 5);
    return NULL;
}

int main(void) {
    pthread_t thread;
    CHECK(pthread_barrier_init(&ready, NULL, 4) == 0);
    for (int round = 0; round < 20; round++) {
        pid_t child = fork();
        if (child == 0) {
            for (int i = 0; i < 3; i++)
                CHECK(pthread_create(&thread, NULL, race_to_exit, NULL) == 0);
            race_to_exit(NULL);
        }
        expect_success_of(child);
    }
    main_thread = pthread_self();
    CHECK(pthread_create(&thread, NULL, outlive_main, NULL) == 0);
    pthread_exit(NULL);
}

// A fork child can cancel a thread in a wrapper, although it has lost the loader's lock to a thread of its parent.
//
// flags: -pthread
// expect: child.dat POSIX_BYTES_WRITTEN 1
#include "files.h"

#include <link.h>
#include <pthread.h>
#include <semaphore.h>

static sem_t holding, forked;
static int never_ready[2];

static void *wait_for_a_byte(void *unused) {
    char byte;
    CHECK(read(never_ready[0], &byte, 1) < 0 && !"the read returned");
    return NULL;
}

static void cancel_a_reader(void) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, wait_for_a_byte, NULL) == 0);
    CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, NULL) == 0);
}

static int hold(struct dl_phdr_info *object, size_t size, void *unused) {
    CHECK(sem_post(&holding) == 0 && sem_wait(&forked) == 0);
    return 1;
}

static void *hold_the_loaders_lock(void *unused) {
    dl_iterate_phdr(hold, NULL);
    return NULL;
}

int main(void) {
    pthread_t holder;
    CHECK(pipe(never_ready) == 0 && sem_init(&holding, 0, 0) == 0 && sem_init(&forked, 0, 0) == 0);
    cancel_a_reader(); /* Loads the unwinder, which the child could not do. */
    CHECK(pthread_create(&holder, NULL, hold_the_loaders_lock, NULL) == 0 && sem_wait(&holding) == 0);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        cancel_a_reader();
        append_bytes("child.dat", 1);
        _exit(0);
    }
    CHECK(sem_post(&forked) == 0 && pthread_join(holder, NULL) == 0);
    expect_success_of(child);
    return 0;
}

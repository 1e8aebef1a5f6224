// I/O from constructors (even ones that run before the tracer's), atexit, destructors and thread-local
// destructors must be counted.
//
// expect: preinit.dat POSIX_BYTES_WRITTEN 4
// expect: constructor.dat POSIX_BYTES_WRITTEN 4
// expect: thread-body.dat POSIX_BYTES_WRITTEN 4
// expect: thread-local.dat POSIX_BYTES_WRITTEN 4
// expect: thread-key.dat POSIX_BYTES_WRITTEN 4
// expect: atexit.dat POSIX_BYTES_WRITTEN 4
// expect: destructor.dat POSIX_BYTES_WRITTEN 4
#include "check.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

extern int __cxa_thread_atexit_impl(void (*)(void *), void *, void *); /* Behind C++ thread_local. */
extern void *__dso_handle;
static pthread_key_t key;
static int notes;

static void note(void *name) {
    int fd = open(name, O_CREAT | O_WRONLY, 0644);
    CHECK(write(fd, "here", 4) == 4 && close(fd) == 0);
    notes++;
}

/* Stands in for a shared library whose constructor runs before the preloaded one's. */
static void earliest(void) { note("preinit.dat"); }
__attribute__((used, section(".preinit_array"))) static void (*const preinit)(void) = earliest;
__attribute__((constructor)) static void early(void) { note("constructor.dat"); }
__attribute__((destructor)) static void latest(void) { note("destructor.dat"); }
static void late(void) { note("atexit.dat"); }

static void *worker(void *unused) {
    /* Registered before the thread's first I/O, so these outlive a tracer's per-thread state. */
    CHECK(__cxa_thread_atexit_impl(note, "thread-local.dat", &__dso_handle) == 0);
    CHECK(pthread_setspecific(key, "thread-key.dat") == 0);
    note("thread-body.dat");
    return NULL;
}

int main(void) {
    pthread_t thread;
    CHECK(atexit(late) == 0 && pthread_key_create(&key, note) == 0);
    CHECK(pthread_create(&thread, NULL, worker, NULL) == 0 && pthread_join(thread, NULL) == 0);
    CHECK(notes == 5);
    return 0;
}

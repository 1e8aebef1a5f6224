// 500 threads that are all alive at once, and coroutines that move between threads, are all counted.
//
// expect: thread-*.dat POSIX_BYTES_WRITTEN 1500
// expect: coroutine.dat POSIX_BYTES_WRITTEN 500
#include "files.h"

#include <pthread.h>
#include <ucontext.h>

enum { THREADS = 500, STACK = 64 << 10 };
static pthread_barrier_t all_alive;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static ucontext_t coroutine, caller;

static void write_and_yield(void) {
    for (;;) {
        append_bytes("coroutine.dat", 1);
        swapcontext(&coroutine, &caller);
    }
}

static void *worker(void *number) {
    char name[32];
    snprintf(name, sizeof name, "thread-%zu.dat", (size_t)number);
    append_bytes(name, 1);
    pthread_barrier_wait(&all_alive);
    append_bytes(name, 2);
    CHECK(!pthread_mutex_lock(&turn) && !swapcontext(&caller, &coroutine) && !pthread_mutex_unlock(&turn));
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    pthread_attr_t small;
    CHECK(getcontext(&coroutine) == 0);
    coroutine.uc_stack = (stack_t){.ss_sp = malloc(STACK), .ss_size = STACK};
    makecontext(&coroutine, write_and_yield, 0);
    CHECK(!pthread_attr_init(&small) && !pthread_attr_setstacksize(&small, 4 * STACK));
    CHECK(pthread_barrier_init(&all_alive, NULL, THREADS) == 0);
    for (size_t i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], &small, worker, (void *)i) == 0);
    for (size_t i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    return 0;
}

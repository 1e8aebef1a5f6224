/* 200 threads start at once on 1000 files. It prints the mebibytes of address space that they added. */
#include "files.h"

#include <pthread.h>

enum { THREADS = 200, FILES = 1000 };
static int fds[FILES];
static pthread_barrier_t barrier;

static long mapped_mib(void) {
    long pages;
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fscanf(file, "%ld", &pages) == 1 && fclose(file) == 0);
    return pages * sysconf(_SC_PAGESIZE) >> 20;
}

static void *write_all(void *index) {
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < FILES; i++)
        CHECK(pwrite(fds[i], "x", 1, (long)index) == 1);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    CHECK(pthread_barrier_init(&barrier, NULL, THREADS + 1) == 0);
    for (int i = 0; i < FILES; i++) {
        char name[32];
        snprintf(name, sizeof name, "f%d.dat", i);
        CHECK((fds[i] = open(name, O_CREAT | O_WRONLY, 0644)) >= 0);
    }
    for (long i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, write_all, (void *)i) == 0);
    long before = mapped_mib();
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    printf("%ld\n", mapped_mib() - before);
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    return 0;
}

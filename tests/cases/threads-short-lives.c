// Thousands of short-lived threads are all counted, and the process does not grow with their number.
//
// expect: out.dat POSIX_OPENS 5000
// expect: out.dat POSIX_BYTES_WRITTEN 15000
#include "files.h"

#include <pthread.h>

static void *worker(void *unused) {
    append_bytes("out.dat", 3);
    return NULL;
}

static long resident_bytes_after(int threads) {
    for (int i = 0; i < threads; i += 4) {
        pthread_t few[4];
        for (int k = 0; k < 4; k++)
            CHECK(pthread_create(&few[k], NULL, worker, NULL) == 0);
        for (int k = 0; k < 4; k++)
            CHECK(pthread_join(few[k], NULL) == 0);
    }
    long pages;
    FILE *statm = fopen("/proc/self/statm", "r");
    CHECK(statm && fscanf(statm, "%*d %ld", &pages) == 1 && fclose(statm) == 0);
    return pages * getpagesize();
}

int main(void) {
    long early = resident_bytes_after(500), late = resident_bytes_after(4500);
    CHECK(late - early < 512 << 10);
    return 0;
}

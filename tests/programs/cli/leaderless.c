/* The first thread writes 100 bytes and ends. Another waits to be killed. */
#include "files.h"

#include <pthread.h>

static void *linger(void *unused) {
    for (;;)
        pause();
    return unused;
}

int main(void) {
    pthread_t other;
    append_bytes("out.dat", 100);
    CHECK(pthread_create(&other, NULL, linger, NULL) == 0);
    pthread_exit(NULL);
}

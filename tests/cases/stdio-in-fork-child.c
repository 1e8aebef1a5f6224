// A fork child can use streams that other threads of its parent were using, and exit normally.
//
// expect: shared.txt STDIO_BYTES_WRITTEN 20040
#include "files.h"

#include <pthread.h>
#include <stdatomic.h>

static FILE *stream;
static atomic_int stop;

static void *keep_busy(void *unused) {
    for (int i = 0; i < 10000 || !stop; i++)
        CHECK(i < 10000 ? fputc('t', stream) == 't' : fflush(NULL) == 0);
    return NULL;
}

int main(void) {
    pthread_t threads[2];
    CHECK((stream = fopen("shared.txt", "a")) != NULL);
    for (int i = 0; i < 2; i++)
        CHECK(pthread_create(&threads[i], NULL, keep_busy, NULL) == 0);
    for (int i = 0; i < 40; i++) {
        pid_t child = fork();
        if (child == 0)
            exit(fputc('c', stream) != 'c');
        expect_success_of(child);
    }
    stop = 1;
    return pthread_join(threads[0], NULL) || pthread_join(threads[1], NULL);
}

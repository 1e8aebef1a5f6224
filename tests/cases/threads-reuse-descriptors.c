// A number that one thread closes goes at once to another thread's file; no byte lands on the wrong one.
//
// expect: 1.dat POSIX_BYTES_WRITTEN 10000
// expect: 2.dat POSIX_BYTES_WRITTEN 20000
// expect: 3.dat POSIX_BYTES_WRITTEN 30000
// expect: 4.dat STDIO_BYTES_WRITTEN 40000
// expect: 4.dat POSIX_BYTES_WRITTEN 0
#include "files.h"

#include <pthread.h>

static void *worker(void *number) {
    size_t size = (size_t)number;
    char name[] = "?.dat";
    name[0] = '0' + size;
    for (int i = 0; i < 10000; i++) {
        int ends[2];
        FILE *stream;
        if (size < 4)
            append_bytes(name, size);
        else if (size == 4)
            CHECK((stream = fopen(name, "a")) && fwrite("data", 1, 4, stream) == 4 && fclose(stream) == 0);
        else
            CHECK(pipe(ends) == 0 && write(ends[1], "pipe", 4) == 4 && !close(ends[0]) && !close(ends[1]));
    }
    return NULL;
}

int main(void) {
    pthread_t threads[5];
    for (size_t i = 0; i < 5; i++)
        CHECK(pthread_create(&threads[i], NULL, worker, (void *)(i + 1)) == 0);
    for (size_t i = 0; i < 5; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    return 0;
}

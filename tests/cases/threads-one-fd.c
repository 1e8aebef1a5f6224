// Many threads writing to one descriptor and one stream must lose no counts and must not deadlock against
// flockfile.
//
// expect: out.dat POSIX_WRITES 80000
// expect: out.dat POSIX_BYTES_WRITTEN 640000
// expect: out.dat POSIX_MAX_BYTE_WRITTEN 639999
// expect: out.txt STDIO_WRITES 80000
// expect: out.txt STDIO_BYTES_WRITTEN 320000
#include "check.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

static int fd;
static FILE *stream;

static void *worker(void *unused) {
    for (int i = 0; i < 5000; i++) {
        CHECK(write(fd, "12345678", 8) == 8);
        if (i % 2) /* Half the calls reach the tracer with the stream's lock already held. */
            flockfile(stream);
        CHECK(fwrite("abc\n", 1, 4, stream) == 4);
        if (i % 2)
            funlockfile(stream);
    }
    return NULL;
}

int main(void) {
    pthread_t threads[16];
    fd = open("out.dat", O_CREAT | O_WRONLY, 0644);
    CHECK(fd >= 0 && (stream = fopen("out.txt", "w")) != NULL);
    for (int i = 0; i < 16; i++)
        CHECK(pthread_create(&threads[i], NULL, worker, NULL) == 0);
    for (int i = 0; i < 16; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    CHECK(lseek(fd, 0, SEEK_END) == 640000 && ftell(stream) == 320000 && fclose(stream) == 0);
    return 0;
}

// A pending cancellation must not fire inside the tracer, in calls that are no cancellation points.
//
// expect: out.dat POSIX_SEEKS 1
// expect: out.dat POSIX_STATS 1
// expect: out.txt STDIO_BYTES_WRITTEN 1
#include "files.h"

#include <pthread.h>
#include <sys/stat.h>

static int fd, reached_the_end;
static FILE *stream;

static void *worker(void *unused) {
    struct stat st;
    CHECK(pthread_cancel(pthread_self()) == 0);
    CHECK(lseek(fd, 1, SEEK_SET) == 1 && fstat(fd, &st) == 0 && dup(fd) > 0 && fputc('x', stream) == 'x');
    for (int i = 0; i < 1000; i++) { /* Enough new names to make the tracer's state grow. */
        char name[32];
        snprintf(name, sizeof name, "folder%d", i);
        CHECK(mkdir(name, 0755) == 0 && rmdir(name) == 0);
    }
    execl("./missing", "missing", (char *)NULL);
    reached_the_end = 1;
    pthread_testcancel();
    return NULL;
}

int main(void) {
    pthread_t thread;
    void *result;
    fd = open_to_append("out.dat");
    CHECK((stream = fopen("out.txt", "w")) && setvbuf(stream, malloc(64), _IOFBF, 64) == 0);
    CHECK(pthread_create(&thread, NULL, worker, NULL) == 0 && pthread_join(thread, &result) == 0);
    CHECK(result == PTHREAD_CANCELED && reached_the_end);
    return 0;
}

/* Threads that open, write and close files side by side, for ThreadSanitizer. The only thing that orders their
 * use of `handed_over` is a pipe, and with an argument not even that. */
#include "files.h"

#include <pthread.h>
#include <sys/stat.h>

enum { THREADS = 4, FILES = 100 };
static int handed_over, ends[2], races;

static void *work(void *number) {
    char name[32], line[16];
    for (int file = 0; file < FILES; file++) {
        sprintf(name, "%ld-%d.dat", (long)number, file);
        FILE *stream = fopen(name, "w+");
        CHECK(stream && fputs("line\n", stream) >= 0 && fseek(stream, 0, SEEK_SET) == 0);
        CHECK(fgets(line, sizeof line, stream) && fclose(stream) == 0);
        append_bytes("shared.dat", 1);
        CHECK(stat(name, &(struct stat){0}) == 0);
    }
    return NULL;
}

static void *receive(void *unused) {
    char token;
    CHECK(races || read(ends[0], &token, 1) == 1);
    /* Two accesses at the very same moment can escape the sanitizer. */
    usleep(50000);
    handed_over++;
    return NULL;
}

int main(int count, char **arguments) {
    pthread_t threads[THREADS], receiver;
    races = count > 1;
    CHECK(pipe(ends) == 0 && pthread_create(&receiver, NULL, receive, NULL) == 0);
    handed_over++;
    CHECK(write(ends[1], "x", 1) == 1 && pthread_join(receiver, NULL) == 0);

    for (long number = 0; number < THREADS; number++)
        CHECK(pthread_create(&threads[number], NULL, work, (void *)number) == 0);
    for (int number = 0; number < THREADS; number++)
        CHECK(pthread_join(threads[number], NULL) == 0);
    return 0;
}

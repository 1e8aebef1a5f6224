/* Does the I/O that its arguments describe, each as "VERB NAME COUNT SIZE". In NAME, %d is the pid. */
#include "check.h"
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static char block[1 << 20];

static int is(const char *verb, const char *word) {
    return strcmp(verb, word) == 0;
}

static int open_for(const char *verb, char *name) {
    if (is(verb, "mkstemp"))
        return mkstemps(name, strlen(strrchr(name, 'X') + 1));
    if (is(verb, "mkdtemp"))
        return mkdtemp(name) ? creat(strcat(name, "/part.dat"), 0644) : -1;
    if (is(verb, "read") || is(verb, "map"))
        return open(name, O_RDONLY);
    return open(name, O_WRONLY | O_CREAT | O_APPEND | (is(verb, "write-sync") ? O_SYNC : 0), 0644);
}

static void use_descriptor(const char *verb, char *name, int count, int size) {
    int fd = open_for(verb, name);
    CHECK(fd >= 0);
    for (int i = 0; i < count; i++) {
        if (is(verb, "read"))
            CHECK(pread(fd, block, size, 0) == size);
        else if (is(verb, "map"))
            CHECK(mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) != MAP_FAILED);
        else if (is(verb, "sync"))
            CHECK(fdatasync(fd) == 0);
        else
            CHECK(write(fd, block, size) == size);
    }
    CHECK(close(fd) == 0);
}

static void use_stream(const char *verb, const char *name, int count, int size) {
    FILE *stream = is(name, "-") ? stdout : fopen(name, "a");
    CHECK(stream != NULL);
    if (is(verb, "fwrite-unbuffered"))
        setbuf(stream, NULL);
    for (int i = 0; i < count; i++)
        CHECK(fwrite(block, size, 1, stream) == 1);
    CHECK(fclose(stream) == 0);
}

int main(int argc, char **argv) {
    for (int step = 1; step < argc; step++) {
        char verb[32], pattern[256], name[300];
        int count = 0, size = 0;
        struct stat status;
        CHECK(sscanf(argv[step], "%31s %255s %d %d", verb, pattern, &count, &size) >= 2);
        snprintf(name, sizeof name, pattern, getpid());
        if (is(verb, "exit"))
            return atoi(name);
        else if (is(verb, "signal"))
            raise(atoi(name));
        else if (is(verb, "fwrite") || is(verb, "fwrite-unbuffered"))
            use_stream(verb, name, count, size);
        else if (is(verb, "stat"))
            while (count-- > 0)
                stat(name, &status);
        else
            use_descriptor(verb, name, count, size);
    }
    return 0;
}

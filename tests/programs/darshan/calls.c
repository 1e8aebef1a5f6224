/* Makes calls whose offsets and lengths are known.
 *
 *   calls mixed        two threads write their own files, then the main one uses a stream and reads back
 *   calls regular N    N writes of 8 bytes, 64 apart
 *   calls wait N       the same, then says so and waits to be killed
 */
#include "check.h"

#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

static char buffer[1000];

static void *write_three(void *name) {
    int fd = open(name, O_WRONLY | O_CREAT, 0600);
    CHECK(write(fd, buffer, 100) == 100);
    CHECK(write(fd, buffer, 200) == 200);
    CHECK(pwrite(fd, buffer, 300, 5000) == 300);
    CHECK(close(fd) == 0);
    return NULL;
}

static void mixed(void) {
    pthread_t other;
    write_three("main.dat");
    CHECK(pthread_create(&other, NULL, write_three, "other.dat") == 0);
    CHECK(pthread_join(other, NULL) == 0);

    FILE *stream = fopen("stream.txt", "w+");
    CHECK(fwrite(buffer, 1, 10, stream) == 10);
    CHECK(fwrite(buffer, 1, 20, stream) == 20);
    CHECK(fseek(stream, 5, SEEK_SET) == 0);
    CHECK(fread(buffer, 1, 15, stream) == 15);
    CHECK(fclose(stream) == 0);

    int fd = open("main.dat", O_RDONLY);
    CHECK(pread(fd, buffer, 1000, 5100) == 200);
    CHECK(close(fd) == 0);
}

static void regular(long calls) {
    int fd = open("regular.dat", O_WRONLY | O_CREAT, 0600);
    for (long call = 0; call < calls; call++) {
        CHECK(pwrite(fd, buffer, 8, call * 64) == 8);
    }
}

int main(int argc, char **argv) {
    if (argc < 3) {
        mixed();
        return 0;
    }
    regular(atol(argv[2]));
    if (strcmp(argv[1], "wait") == 0) {
        CHECK(write(STDOUT_FILENO, "written\n", 8) == 8);
        pause();
    }
    return 0;
}

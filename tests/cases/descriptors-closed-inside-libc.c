// libc closes and replaces descriptors without calling close; their numbers' next users are not the
// old files. Descriptors far above the usual range work too.
//
// expect: stream.dat POSIX_BYTES_WRITTEN 1
// expect: reopened.dat POSIX_BYTES_WRITTEN 2
// expect: folder POSIX_BYTES_READ 0
// expect: high.dat POSIX_BYTES_WRITTEN 3
#include "files.h"

#include <dirent.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>

static void talk_on(int number) {
    int ends[2];
    char reply[100];
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && ends[0] == number);
    write_bytes(ends[0], 100), write_bytes(ends[1], 100);
    CHECK(read(ends[0], reply, 100) == 100 && close(ends[0]) == 0 && close(ends[1]) == 0);
}

int main(void) {
    int fd = open_to_append("stream.dat");
    write_bytes(fd, 1);
    CHECK(fclose(fdopen(fd, "a")) == 0);
    talk_on(fd);

    FILE *stream = fopen("stream.dat", "a");
    CHECK(stream && freopen("reopened.dat", "w", stream) && fileno(stream) == fd);
    write_bytes(fd, 2);
    CHECK(freopen("missing/file", "w", stream) == NULL); /* Closes the old file all the same. */
    talk_on(fd);

    CHECK(mkdir("folder", 0755) == 0 && closedir(fdopendir(open("folder", O_RDONLY))) == 0);
    talk_on(fd);

    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    limit.rlim_cur = limit.rlim_max < 1 << 20 ? limit.rlim_max : 1 << 20;
    CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    write_bytes(dup2(open_to_append("high.dat"), limit.rlim_cur - 1), 3);
    return 0;
}

/* Does one kind of work 200 times between each two marks, which are writes to descriptor -1 of the work's name. */
#include "files.h"

#include <string.h>
#include <sys/stat.h>

#define MARKED(name, work)                             \
    do {                                               \
        CHECK(write(-1, name, strlen(name)) == -1);    \
        for (int round = 0; round < 200; round++)      \
            work;                                      \
        CHECK(write(-1, "unmarked", 8) == -1);         \
    } while (0)

int main(void) {
    char byte, name[32];
    struct stat status;
    int fd = open("data", O_CREAT | O_RDWR, 0644), moved = open("moved", O_CREAT | O_WRONLY, 0644), ends[2];
    FILE *stream = fopen("stream", "w");
    /* First uses set counters up, and find out what a descriptor is. */
    CHECK(moved == 4 && stream && fputs("x", stream) >= 0 && pipe(ends) == 0 && stat("data", &status) == 0);
    write_bytes(fd, 1);
    write_bytes(ends[1], 1);

    MARKED("writes", write_bytes(fd, 10));
    MARKED("preads", CHECK(pread(fd, &byte, 1, round) == 1));
    MARKED("streams", CHECK(fprintf(stream, "%d", round) > 0 && fflush(stream) == 0));
    MARKED("pipes", write_bytes(ends[1], 1));
    MARKED("stats", CHECK(fstat(fd, &status) == 0));
    MARKED("new files", (sprintf(name, "file-%d", round), close(creat(name, 0644))));

    CHECK(system("true && printf 12345 >&4") == 0);
    MARKED("writes after system", write_bytes(fd, 10));
    MARKED("writes after a child's", write_bytes(moved, 10));
    CHECK(system("true &") == 0);
    MARKED("writes beside a child", write_bytes(fd, 10));
    return 0;
}

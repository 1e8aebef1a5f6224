// After close_range and dup2 over every low descriptor, the tracer must forget the old files and never
// write to a number it lost.
//
// expect: closed.dat POSIX_BYTES_WRITTEN 5
// expect: closed.dat POSIX_BYTES_READ 0
// expect: replaced.dat POSIX_BYTES_WRITTEN 5
// expect: everywhere.dat POSIX_BYTES_WRITTEN 1021
#include "check.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void child(void) {
    char buf[16];
    int ends[2];
    CHECK(close_range(3, ~0U, 0) == 0);
    CHECK(open("closed.dat", O_CREAT | O_RDWR, 0644) == 3 && write(3, "first", 5) == 5);
    CHECK(close_range(3, ~0U, 0) == 0);
    CHECK(pipe(ends) == 0 && ends[0] == 3); /* Number 3 is now a pipe, not closed.dat. */
    CHECK(write(ends[1], "pipe data", 9) == 9 && read(3, buf, 9) == 9);
    int fd = open("replaced.dat", O_CREAT | O_WRONLY, 0644);
    CHECK(write(fd, "first", 5) == 5 && dup2(ends[1], fd) == fd && write(fd, "pipe data", 9) == 9);
    fd = open("everywhere.dat", O_CREAT | O_WRONLY, 0644);
    for (int n = 3; n < 1024; n++)
        CHECK(dup2(fd, n) == n && write(n, "x", 1) == 1);
    for (int n = 3; n < 1000; n++) /* Leave room under a limit of 1024. */
        CHECK(n % 100 != 0 || close(n) == 0);
    exit(0);
}

int main(void) {
    struct stat st;
    int status;
    pid_t pid = fork();
    if (pid == 0)
        child();
    CHECK(waitpid(pid, &status, 0) == pid && status == 0);
    CHECK(stat("everywhere.dat", &st) == 0 && st.st_size == 1021); /* No log landed in it. */
    return 0;
}

// Forked workers that leave by _exit, _Exit or quick_exit must be logged, without counting the parent's
// earlier I/O again.
//
// expect: parent.dat POSIX_BYTES_WRITTEN 1000
// expect: worker0.dat POSIX_BYTES_WRITTEN 200
// expect: worker1.dat POSIX_BYTES_WRITTEN 200
// expect: worker2.dat POSIX_BYTES_WRITTEN 200
// expect: inherited.dat POSIX_BYTES_WRITTEN 30
#include "check.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void) {
    static char buf[1000];
    void (*leave[])(int) = {_exit, _Exit, quick_exit};
    int fd = open("parent.dat", O_CREAT | O_WRONLY, 0644);
    int inherited = open("inherited.dat", O_CREAT | O_WRONLY, 0644);
    CHECK(write(fd, buf, 1000) == 1000);
    for (int i = 0; i < 3; i++) {
        char name[32];
        int status;
        snprintf(name, sizeof name, "worker%d.dat", i);
        pid_t pid = fork();
        if (pid == 0) {
            CHECK(write(open(name, O_CREAT | O_WRONLY, 0644), buf, 200) == 200);
            CHECK(write(inherited, buf, 10) == 10);
            leave[i](0);
        }
        CHECK(waitpid(pid, &status, 0) == pid && status == 0);
    }
    CHECK(lseek(inherited, 0, SEEK_CUR) == 30);
    _exit(0);
}

// Children of system, posix_spawn and vfork must be traced, and a vfork child's close or _exit must not
// touch the parent's state.
//
// expect: system.dat POSIX_BYTES_WRITTEN 5
// expect: spawn.dat POSIX_BYTES_WRITTEN 5
// expect: vfork.dat POSIX_BYTES_WRITTEN 5
// expect: after-good-exec.dat POSIX_BYTES_WRITTEN 6
// expect: after-failed-exec.dat POSIX_BYTES_WRITTEN 6
// expect: opened-later.dat POSIX_BYTES_WRITTEN 6
#include "check.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static void vfork_then_write(const char *program, int wanted, const char *name) {
    int status, fd = open(name, O_CREAT | O_WRONLY, 0644);
    pid_t pid = vfork();
    if (pid == 0) { /* What process launchers commonly do between vfork and exec. */
        close(fd);
        execl(program, "child", "vfork.dat", (char *)NULL);
        _exit(127);
    }
    CHECK(waitpid(pid, &status, 0) == pid && WIFEXITED(status) && WEXITSTATUS(status) == wanted);
    CHECK(write(fd, "parent", 6) == 6 && close(fd) == 0);
}

int main(int argc, char **argv) {
    if (argc == 2)
        return write(open(argv[1], O_CREAT | O_WRONLY, 0644), "child", 5) != 5;
    char *self = realpath("/proc/self/exe", NULL), *args[] = {"child", "spawn.dat", NULL};
    int status;
    pid_t pid;
    CHECK(self && setenv("SELF", self, 1) == 0 && system("\"$SELF\" system.dat") == 0);
    CHECK(posix_spawn(&pid, self, NULL, NULL, args, environ) == 0);
    CHECK(waitpid(pid, &status, 0) == pid && status == 0);
    vfork_then_write(self, 0, "after-good-exec.dat");
    vfork_then_write("./missing", 127, "after-failed-exec.dat");
    CHECK(write(open("opened-later.dat", O_CREAT | O_WRONLY, 0644), "parent", 6) == 6);
    return 0;
}

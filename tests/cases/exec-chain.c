// Through every exec function, after a failed try of each, bytes are counted once and the arguments,
// the environment and an inherited descriptor arrive.
//
// expect: before.dat POSIX_BYTES_WRITTEN 100
// expect: between.dat POSIX_BYTES_WRITTEN 9
// expect: inherited.dat POSIX_BYTES_WRITTEN 50
// expect: inherited.dat POSIX_OPENS 2
#include "files.h"

#include <string.h>

enum { INHERITED = 40, WAYS = 9 };

#define ARGUMENTS "chain", next, "a", "b", "c", "d", "e", "f", "g", "last", (char *)NULL

static void exec_by(int way, const char *program) {
    char next[2] = {'1' + way}, *args[] = {ARGUMENTS};
    switch (way) {
    case 0: execl(program, ARGUMENTS); break;
    case 1: execlp(program, ARGUMENTS); break;
    case 2: execle(program, ARGUMENTS, environ); break;
    case 3: execv(program, args); break;
    case 4: execvp(program, args); break;
    case 5: execve(program, args, environ); break;
    case 6: execvpe(program, args, environ); break;
    case 7: fexecve(open(program, O_RDONLY | O_CLOEXEC), args, environ); break;
    case 8: execveat(AT_FDCWD, program, args, environ, 0); break;
    }
}

int main(int argc, char **argv) {
    int way = argc == 1 ? 0 : atoi(argv[1]);
    if (way == 0)
        CHECK(dup2(open_to_append("inherited.dat"), INHERITED) == INHERITED && setenv("KEPT", "yes", 1) == 0);
    else
        CHECK(argc == 10 && strcmp(argv[9], "last") == 0 && getenv("KEPT"));
    append_bytes("before.dat", 10);
    write_bytes(INHERITED, 5);
    if (way == WAYS)
        return 0;
    exec_by(way, "./missing");
    append_bytes("between.dat", 1);
    exec_by(way, "/proc/self/exe");
    CHECK(!"exec failed");
}

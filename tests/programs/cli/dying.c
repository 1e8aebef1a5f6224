/* A child writes 100 bytes and is killed by SIGNAL, but is held half-way through dying until standard input ends.
 * usage: dying SIGNAL */
#include "files.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

int main(int argc, char **argv) {
    CHECK(argc == 2);
    int status;
    pid_t child = fork();
    if (child == 0) {
        append_bytes("out.dat", 100);
        CHECK(ptrace(PTRACE_TRACEME, 0, 0, 0) == 0);
        raise(SIGSTOP);
        return 1;
    }
    CHECK(waitpid(child, &status, 0) == child);
    CHECK(ptrace(PTRACE_SETOPTIONS, child, 0, PTRACE_O_TRACEEXIT) == 0);
    CHECK(ptrace(PTRACE_CONT, child, 0, atol(argv[1])) == 0);
    CHECK(waitpid(child, &status, 0) == child && status >> 16 == PTRACE_EVENT_EXIT);
    printf("dying\n");
    fflush(stdout);
    getchar();
    return 0;
}

// Descriptors, signal handling, threads, limits and the environment must be as in a bare run: at the
// start, after the tracer's state has grown, after a failed exec and in a forked child.
//
// expect: f*.dat POSIX_BYTES_WRITTEN 3000
#include "files.h"

#include <dlfcn.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

static int differs_between_runs(const char *variable) {
    const char *prefixes[] = {"IOTRACE_", "LD_PRELOAD=", "PWD=", "TMPDIR=", "XDG_CACHE_HOME="};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncmp(variable, prefixes[i], strlen(prefixes[i])) == 0)
            return 1;
    return 0;
}

/* The runner compares what this prints with what a bare run prints. */
static void describe(const char *moment) {
    struct stat tasks;
    sigset_t blocked, pending;
    stack_t stack;
    printf("%s\n", moment);
    for (int fd = 0; fd < 1024; fd++)
        if (fcntl(fd, F_GETFD) != -1)
            printf("descriptor %d: %d %d\n", fd, fcntl(fd, F_GETFD), fcntl(fd, F_GETFL));
    CHECK(!sigprocmask(SIG_BLOCK, NULL, &blocked) && !sigpending(&pending) && !sigaltstack(NULL, &stack));
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        printf("signal %d: %p %d %d\n", number, (void *)action.sa_handler, sigismember(&blocked, number),
               sigismember(&pending, number));
    }
    for (int resource = 0; resource < RLIM_NLIMITS; resource++) {
        struct rlimit limit;
        CHECK(getrlimit(resource, &limit) == 0);
        printf("limit %d: %lu\n", resource, (unsigned long)limit.rlim_cur);
    }
    CHECK(stat("/proc/self/task", &tasks) == 0);
    printf("tasks %d, signal stack %d, umask %o\n", (int)tasks.st_nlink, stack.ss_flags, umask(027));
    unsigned long environment = 0; /* A digest, so that a failure prints nobody's secrets. */
    for (char **variable = environ; *variable; variable++)
        for (const char *c = *variable; *c && !differs_between_runs(*variable); c++)
            environment = environment * 31 + *c;
    printf("environment %lx\n", environment);
    fflush(stdout);
}

int main(void) {
    CHECK(dlerror() == NULL);
    describe("at the start");
    CHECK(dlopen("no-such-library.so", RTLD_NOW) == NULL);
    for (int i = 0; i < 3000; i++) {
        char name[32];
        snprintf(name, sizeof name, "f%d.dat", i);
        append_bytes(name, 1);
    }
    const char *error = dlerror();
    CHECK(error && strstr(error, "no-such-library.so"));
    describe("after many files");
    execl("./missing", "missing", (char *)NULL);
    describe("after a failed exec");
    pid_t child = fork();
    if (child == 0) {
        append_bytes("child.dat", 1);
        describe("in a child");
        execl("/bin/grep", "grep", "^Sig[BI]", "/proc/self/status", (char *)NULL);
    }
    expect_success_of(child);
    return 0;
}

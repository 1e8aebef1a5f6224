// I/O in a signal handler that interrupts I/O or malloc must not deadlock, and both sides must be counted
// in full.
//
// expect: main.dat POSIX_WRITES 50000
// expect: handler.dat POSIX_OPENS 2000
// expect: handler.dat POSIX_WRITES 2000
#include "check.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

static volatile sig_atomic_t handled;

static void on_timer(int sig) {
    if (handled == 2000)
        return;
    int saved = errno, fd = open("handler.dat", O_CREAT | O_WRONLY | O_APPEND, 0644);
    CHECK(write(fd, "h", 1) == 1 && close(fd) == 0);
    handled++;
    errno = saved;
}

int main(void) {
    struct sigaction action = {.sa_handler = on_timer, .sa_flags = SA_RESTART};
    struct itimerval often = {{0, 200}, {0, 200}}, never = {{0, 0}, {0, 0}};
    int fd = open("main.dat", O_CREAT | O_RDWR, 0644);
    CHECK(sigaction(SIGALRM, &action, NULL) == 0 && setitimer(ITIMER_REAL, &often, NULL) == 0);
    for (int i = 0; i < 50000 || handled < 2000; i++) {
        char *buf = calloc(1, 2000 + i % 500);
        CHECK((i < 50000 ? pwrite(fd, buf, 1, 0) : pread(fd, buf, 1, 0)) == 1);
        free(buf);
    }
    CHECK(setitimer(ITIMER_REAL, &never, NULL) == 0);
    return 0;
}

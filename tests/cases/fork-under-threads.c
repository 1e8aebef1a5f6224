// A child forked while other threads are inside I/O calls must not inherit a held lock or the parent's
// counts.
//
// expect: busy.dat POSIX_WRITES 15000
// expect: child.dat POSIX_OPENS 40
// expect: child.dat POSIX_BYTES_WRITTEN 200
#include "check.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_int stop;

static void *keep_busy(void *unused) {
    char byte = 'x';
    for (int i = 0; i < 5000 || !stop; i++) {
        int fd = open("busy.dat", O_CREAT | O_RDWR, 0644);
        CHECK((i < 5000 ? write(fd, &byte, 1) : read(fd, &byte, 1)) == 1);
        CHECK(close(fd) == 0);
    }
    return NULL;
}

int main(void) {
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        CHECK(pthread_create(&threads[i], NULL, keep_busy, NULL) == 0);
    for (int i = 0; i < 40; i++) {
        int status;
        pid_t pid = fork();
        if (pid == 0) { /* Only async-signal-safe calls from here on. */
            int fd = open("child.dat", O_CREAT | O_WRONLY | O_APPEND, 0644);
            _exit(write(fd, "child", 5) != 5);
        }
        CHECK(waitpid(pid, &status, 0) == pid && status == 0);
    }
    stop = 1;
    for (int i = 0; i < 3; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    return 0;
}

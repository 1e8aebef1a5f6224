// libc points the standard descriptors at a terminal without a call that can be seen. What is written to them
// from then on is no longer the old file's.
//
// flags: -lutil
// expect: redirected.txt POSIX_BYTES_WRITTEN 5
#include "files.h"

#include <pty.h>
#include <utmp.h>

int main(void) {
    int master, terminal;
    CHECK(dup2(open_to_append("redirected.txt"), 1) == 1);
    write_bytes(1, 5);

    pid_t child = forkpty(&master, NULL, NULL, NULL);
    if (child == 0)
        write_bytes(1, 10), _exit(0);
    expect_success_of(child);

    CHECK(openpty(&master, &terminal, NULL, NULL, NULL) == 0);
    if ((child = fork()) == 0) {
        CHECK(login_tty(terminal) == 0);
        write_bytes(1, 100), _exit(0);
    }
    expect_success_of(child);
    return 0;
}

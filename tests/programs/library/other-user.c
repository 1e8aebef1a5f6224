/* A child gives up root and then writes. */
#include "files.h"

int main(void) {
    int fd = open_to_append("out.dat");
    pid_t child = fork();
    if (child == 0) {
        CHECK(setuid(65534) == 0);
        write_bytes(fd, 10);
        _exit(0);
    }
    expect_success_of(child);
    return 0;
}

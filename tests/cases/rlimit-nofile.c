// The program gets every descriptor that its limit allows, and is logged although it leaves none free.
// Only the child, which is at its hard limit too, needs recovery.
//
// warns: too many open files
// expect: held.dat POSIX_OPENS 58
// expect: held.dat POSIX_BYTES_WRITTEN 58
#include "files.h"

#include <errno.h>
#include <sys/resource.h>

static void use_up_descriptors(int hard_limit) {
    closefrom(3);
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, hard_limit}) == 0);
    for (int fd = 3; fd < 32; fd++) {
        CHECK(open_to_append("held.dat") == fd);
        write_bytes(fd, 1);
    }
    CHECK(open("held.dat", O_RDONLY) == -1 && errno == EMFILE);
}

int main(void) {
    pid_t child = fork();
    if (child != 0)
        expect_success_of(child);
    use_up_descriptors(child == 0 ? 32 : 64);
    return 0;
}

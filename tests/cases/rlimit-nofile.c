// The program gets every descriptor that its limit allows, and is logged although it leaves none free.
//
// expect: held.dat POSIX_OPENS 29
// expect: held.dat POSIX_BYTES_WRITTEN 29
#include "files.h"

#include <errno.h>
#include <sys/resource.h>

int main(void) {
    closefrom(3);
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, 32}) == 0);
    for (int fd = 3; fd < 32; fd++) {
        CHECK(open_to_append("held.dat") == fd);
        write_bytes(fd, 1);
    }
    CHECK(open("held.dat", O_RDONLY) == -1 && errno == EMFILE);
    return 0;
}

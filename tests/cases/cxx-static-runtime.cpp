// An exception passes through the wrappers when the program's unwinder is linked statically, and so is hidden.
//
// flags: -static-libgcc -static-libstdc++
// expect: after.dat POSIX_BYTES_WRITTEN 50
#include "files.h"

#include <signal.h>
#include <sys/resource.h>

static void refuse(int) {
    throw 1;
}

int main() {
    // A write past the limit on file size raises the signal, and so throws from within the wrapper.
    const off_t limit = 1 << 30;
    struct rlimit size = {limit, limit};
    struct sigaction action = {};
    action.sa_handler = refuse, action.sa_flags = SA_NODEFER;
    int fd = open("large.dat", O_CREAT | O_WRONLY, 0600);
    CHECK(fd >= 0 && sigaction(SIGXFSZ, &action, nullptr) == 0 && setrlimit(RLIMIT_FSIZE, &size) == 0);
    for (int round = 0; round < 50; round++) {
        try {
            CHECK(pwrite(fd, "x", 1, limit) < 0 && !"nothing was thrown");
        } catch (int) {
            append_bytes("after.dat", 1);
        }
    }
    return 0;
}

// A daemon, whose parents leave from inside libc, which changes folder and closes every descriptor,
// is logged in the job's folder, and so are its parents.
//
// expect: parent.dat POSIX_BYTES_WRITTEN 10
// expect: daemon.dat POSIX_BYTES_WRITTEN 20
// expect: parent.dat POSIX_BYTES_READ 0
#include "files.h"

int main(void) {
    char *folder = getcwd(NULL, 0), *path;
    CHECK(asprintf(&path, "%s/daemon.dat", folder) > 0);
    int holds_the_runner = fcntl(STDOUT_FILENO, F_DUPFD, 3);
    CHECK(dup2(open_to_append("parent.dat"), STDOUT_FILENO) == STDOUT_FILENO);
    write_bytes(STDOUT_FILENO, 10);
    CHECK(daemon(0, 0) == 0);
    write_bytes(STDOUT_FILENO, 100); /* libc has put /dev/null there. */
    closefrom(holds_the_runner + 1);
    append_bytes(path, 20);
    return 0;
}

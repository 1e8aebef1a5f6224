/* Write 10 bytes to each of COUNT files, and to one more in a forked child; then print "done".
 * usage: writer COUNT */
#include "files.h"

static void write_files(const char *prefix, int count) {
    for (int i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "%s-%d.dat", prefix, i);
        append_bytes(name, 10);
    }
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    write_files("parent", atoi(argv[1]));
    pid_t child = fork();
    if (child == 0) {
        write_files("child", 1);
        _exit(0);
    }
    expect_success_of(child);
    puts("done");
    return 0;
}

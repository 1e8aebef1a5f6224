/* Reach files by crooked ways. Each write has its own size, so that none can pass for another. */
#include "files.h"

#include <sys/stat.h>

static void append_at(int folder, const char *name, size_t size) {
    int fd = openat(folder, name, O_CREAT | O_WRONLY | O_APPEND, 0644);
    write_bytes(fd, size);
    CHECK(close(fd) == 0);
}

int main(void) {
    char *top = getcwd(NULL, 0), *absolute;
    CHECK(mkdir("a", 0755) == 0 && mkdir("a/b", 0755) == 0 && symlink("a/b", "link") == 0);
    append_bytes("f", 1);
    append_bytes(".//a/./f", 2);
    append_bytes("link/../f", 4); /* That is a/f, not f. */
    append_bytes("a/b/../../f", 8);

    int folder = open("link", O_PATH);
    append_at(folder, "f", 16);
    append_at(dup(folder), "../f", 32);
    CHECK(asprintf(&absolute, "%s/f", top) > 0);
    append_at(folder, absolute, 64);

    for (int i = 0; i < 2; i++) { /* One name twice in a row, from one number that means two folders. */
        int reused = open(i ? "a" : "a/b", O_PATH);
        append_at(reused, "f", 2048 << i);
        CHECK(close(reused) == 0);
    }

    CHECK(chdir("link") == 0 && chdir("..") == 0 && chdir("missing") == -1);
    append_bytes("f", 128);
    CHECK(fchdir(folder) == 0);
    append_bytes("f", 256);

    pid_t child = vfork();
    if (child == 0)
        _exit(chdir(top)); /* Moves the child alone. */
    expect_success_of(child);
    append_bytes("f", 512);

    CHECK(chdir(top) == 0 && mkdir("old", 0755) == 0 && chdir("old") == 0 && rename("../old", "../new") == 0);
    append_bytes("f", 1024);
    return 0;
}

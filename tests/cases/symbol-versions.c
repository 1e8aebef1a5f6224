// Functions that glibc keeps in two versions behave as the current one does, and those that only newer glibcs
// have work wherever a program can find them.
//
// flags: -ldl
// expect: found.dat POSIX_BYTES_WRITTEN 5
#include "files.h"

#include <dlfcn.h>
#include <errno.h>
#include <ftw.h>
#include <spawn.h>
#include <sys/stat.h>

static int skip(const char *path, const struct stat *about, int kind, struct FTW *place) {
    return FTW_SKIP_SUBTREE;
}

static void use_current_versions(void) {
    /* The old one knows no FTW_ACTIONRETVAL, and stops with the visitor's result. */
    CHECK(nftw(".", skip, 4, FTW_ACTIONRETVAL) == 0);

    /* The old one hands a file that is no program to the shell. */
    pid_t child;
    char *arguments[] = {"script", NULL};
    int fd = open("script", O_CREAT | O_WRONLY, 0755);
    CHECK(write(fd, "exit 0\n", 7) == 7 && close(fd) == 0);
    if (posix_spawn(&child, "./script", NULL, NULL, arguments, environ) != ENOEXEC) {
        int status; /* An emulator may report the failure only through the child. */
        CHECK(waitpid(child, &status, 0) == child && status != 0);
    }
}

static void use_what_can_be_found(void) {
    int (*find_stat)(const char *, struct stat *) = dlsym(RTLD_DEFAULT, "stat");
    int (*find_lstat)(const char *, struct stat *) = dlsym(RTLD_DEFAULT, "lstat");
    int (*find_fstat)(int, struct stat *) = dlsym(RTLD_DEFAULT, "fstat");
    void (*find_closefrom)(int) = dlsym(RTLD_DEFAULT, "closefrom");
    struct stat about;
    int fd = open_to_append("found.dat");
    write_bytes(fd, 5);
    CHECK(symlink("found.dat", "link") == 0);
    CHECK(!find_stat || (find_stat("link", &about) == 0 && about.st_size == 5));
    CHECK(!find_stat || (find_stat("missing", &about) == -1 && errno == ENOENT));
    CHECK(!find_lstat || (find_lstat("link", &about) == 0 && S_ISLNK(about.st_mode)));
    CHECK(!find_fstat || (find_fstat(fd, &about) == 0 && about.st_size == 5));
    CHECK(!find_closefrom || (find_closefrom(fd), close(fd) == -1));
}

/* Until glibc 2.34 this is a library of its own, which a plug-in may bring in privately. */
static void use_a_late_librt(void) {
    CHECK(dlopen("librt.so.1", RTLD_NOW | RTLD_LOCAL));
    int (*find_aio_error)(const void *) = dlsym(RTLD_DEFAULT, "aio_error");
    static const long never_submitted[32];
    CHECK(!find_aio_error || find_aio_error(never_submitted) == 0);
}

int main(void) {
    use_current_versions();
    use_what_can_be_found();
    use_a_late_librt();
    return 0;
}

// Bound to the oldest version of each function that glibc keeps in several. It prints what they did.
// With -DPLUGIN it is a plug-in, and with -DHOST a program of current versions that loads one.
#include "files.h"

#include <aio.h>
#include <dlfcn.h>
#include <errno.h>
#include <ftw.h>
#include <spawn.h>

#if defined(HOST)
#elif defined(__x86_64__)
__asm__(".symver posix_spawn,posix_spawn@GLIBC_2.2.5");
__asm__(".symver posix_spawnp,posix_spawnp@GLIBC_2.2.5");
__asm__(".symver nftw,nftw@GLIBC_2.2.5");
__asm__(".symver lio_listio,lio_listio@GLIBC_2.2.5");
__asm__(".symver quick_exit,quick_exit@GLIBC_2.10");
#else
__asm__(".symver quick_exit,quick_exit@GLIBC_2.17");
#endif

static int skip(const char *, const struct stat *, int, struct FTW *) {
    return FTW_SKIP_SUBTREE;
}

static void use_versions(void) {
    /* The old one knows no FTW_ACTIONRETVAL, and stops with the visitor's result. */
    dprintf(1, "nftw %d\n", nftw(".", skip, 4, FTW_ACTIONRETVAL));

#ifdef __x86_64__
    /* The old ones hand a file that is no program to the shell. The second is called through a pointer. */
    static volatile auto by_search = posix_spawnp;
    char *arguments[] = {(char *)"./script", NULL};
    int script = open("script", O_CREAT | O_WRONLY, 0755);
    CHECK(write(script, "exit 0\n", 7) == 7 && close(script) == 0);
    pid_t child;
    dprintf(1, "posix_spawn %d\n", posix_spawn(&child, "./script", NULL, NULL, arguments, environ));
    dprintf(1, "posix_spawnp %d\n", by_search(&child, "./script", NULL, NULL, arguments, environ));
    while (wait(NULL) > 0) {}
#endif

    struct aiocb request = {}, *list[] = {&request};
    request.aio_fildes = open_to_append("list.dat");
    request.aio_lio_opcode = LIO_WRITE;
    request.aio_buf = (void *)"12345";
    request.aio_nbytes = 5;
    CHECK(lio_listio(LIO_WAIT, list, 1, NULL) == 0);
    /* In some releases of glibc the old one does not wait. */
    while (aio_error(&request) == EINPROGRESS) {}
}

#ifdef HOST
int main(int, char **arguments) {
    void *plugin = dlopen(arguments[1], RTLD_LAZY | RTLD_LOCAL);
    CHECK(plugin);
    use_versions();
    ((void (*)(void))dlsym(plugin, "run"))();
}
#else
/* Only the old quick_exit destroys it. */
static thread_local struct Noisy {
    int used;
    ~Noisy() {
        dprintf(1, "destroyed\n");
    }
} noisy;

extern "C" void run(void) {
    use_versions();
    noisy.used = 1;
    quick_exit(7);
}

#ifndef PLUGIN
int main(void) {
    run();
}
#endif
#endif

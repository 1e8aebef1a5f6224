/* Load and unload a library 20 times, each in a thread that then ends; then write, fork and exit.
 * usage: loader LIBRARY */
#include "files.h"

#include <dlfcn.h>
#include <pthread.h>

static void *load_and_unload(void *path) {
    void *library = dlopen(path, RTLD_NOW);
    CHECK(library != NULL);
    int (*its_open)(const char *, int, ...) = dlsym(library, "open");
    CHECK(close(its_open(".", O_RDONLY)) == 0 && dlclose(library) == 0);
    return NULL;
}

int main(int argc, char **argv) {
    for (int i = 0; i < 20; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, load_and_unload, argv[1]) == 0 && pthread_join(thread, NULL) == 0);
    }
    append_bytes("after.dat", 5);
    pid_t child = fork();
    if (child != 0)
        expect_success_of(child);
    return 0;
}

// Stacks are sampled while another thread loads and unloads a library, and in children that are forked meanwhile.
//
// flags: -O2 -pthread -ldl
// expect: parent.dat POSIX_WRITES 200000
// expect: child.dat POSIX_WRITES 200000
// stack: parent.dat main in_parent
// stack: child.dat main in_child
#include "busy.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int is_done;

static void *load_and_unload(void *unused) {
    while (!is_done) {
        void *library = dlopen("libresolv.so.2", RTLD_NOW);
        CHECK(library && dlclose(library) == 0);
    }
    return NULL;
}

__attribute__((noinline)) void in_parent(void) { write_busily("parent.dat"); }

__attribute__((noinline)) void in_child(void) { write_busily("child.dat"); }

int main(void) {
    pthread_t loader;
    CHECK(pthread_create(&loader, NULL, load_and_unload, NULL) == 0);
    for (int round = 0; round < 10; round++) {
        pid_t child = fork();
        if (child == 0) {
            in_child();
            _exit(0);
        }
        in_parent();
        expect_success_of(child);
    }
    is_done = 1;
    return pthread_join(loader, NULL);
}

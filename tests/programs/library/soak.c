/* Write until killed, from threads that come and go and from children that exit or exec.
 * No two calls on one file overlap and none moves more than 100 bytes, which scripts/soak relies on. */
#include "files.h"

#include <pthread.h>

static void *keep_descriptor(void *unused) {
    int fd = open_to_append("steady.dat");
    for (unsigned i = 0;; i++)
        write_bytes(fd, 1 + i % 100);
}

static void *open_new_files(void *unused) {
    for (int i = 0;; i++) {
        char name[32];
        snprintf(name, sizeof name, "new-%d.dat", i % 300);
        for (int again = 0; again < 3; again++)
            append_bytes(name, 100);
    }
}

static void *live_briefly(void *unused) {
    for (int i = 0; i < 5; i++)
        append_bytes("brief.dat", 70);
    return NULL;
}

int main(void) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, keep_descriptor, NULL) == 0);
    CHECK(pthread_create(&thread, NULL, open_new_files, NULL) == 0);
    int inherited = open_to_append("inherited.dat");
    for (int round = 0;; round++) {
        CHECK(pthread_create(&thread, NULL, live_briefly, NULL) == 0 && pthread_join(thread, NULL) == 0);
        write_bytes(inherited, 60);
        pid_t child = fork();
        if (child == 0) {
            for (int i = 0; i < 5; i++)
                write_bytes(inherited, 80), append_bytes("child.dat", 90);
            if (round % 3 == 0)
                execl("/bin/true", "true", (char *)NULL);
            _exit(0);
        }
        expect_success_of(child);
    }
}

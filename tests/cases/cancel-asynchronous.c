// Threads that may be cancelled at any instruction end cleanly, wherever in a call the cancellation finds them.
//
// flags: -pthread
// expect: after.dat POSIX_BYTES_WRITTEN 800
#include "files.h"

#include <pthread.h>
#include <semaphore.h>
#include <sys/stat.h>

static sem_t running;
static int fd, excluded, cleaned;

static void clean(void *unused) { cleaned++; }

static void use_files(void) {
    struct stat about;
    CHECK(lseek(fd, 0, SEEK_SET) == 0 && write(fd, "x", 1) == 1 && stat("busy.dat", &about) == 0);
    CHECK(write(excluded, "x", 1) == 1);
}

/* The folder's name has to be asked for each time, which moves a buffer. */
static void change_folder(void) { CHECK(chdir(".") == 0); }

static void *spin(void *work) {
    pthread_cleanup_push(clean, NULL);
    CHECK(sem_post(&running) == 0 && pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL) == 0);
    for (;;) ((void (*)(void))work)();
    pthread_cleanup_pop(0);
}

int main(void) {
    CHECK((fd = open("busy.dat", O_CREAT | O_WRONLY, 0644)) >= 0 && sem_init(&running, 0, 0) == 0);
    CHECK((excluded = open("/dev/null", O_WRONLY)) >= 0);
    for (int round = 0; round < 800; round++) {
        pthread_t thread;
        void *result;
        void (*work)(void) = round % 4 ? change_folder : use_files;
        CHECK(pthread_create(&thread, NULL, spin, work) == 0 && sem_wait(&running) == 0);
        usleep(round / 4);
        CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
        CHECK(result == PTHREAD_CANCELED && cleaned == round + 1);
        append_bytes("after.dat", 1);
    }
    return 0;
}

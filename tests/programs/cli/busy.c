/* Write steadily to fast.dat and slow.dat, while a second thread is blocked reading the FIFO "queue" and a third
 * is blocked opening the FIFO "door". Print "busy" once under way. */
#include "files.h"

#include <pthread.h>
#include <sys/prctl.h>
#include <sys/stat.h>

static void *read_queue(void *byte) {
    CHECK(read(open("queue", O_RDWR), byte, 1) == 1);
    return NULL;
}

static void *open_door(void *unused) {
    CHECK(open("door", O_RDONLY) >= 0);
    return unused;
}

int main(void) {
    static char block[4096];
    pthread_t thread;
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); /* Only kernels that restrict reading our memory know this. */
    CHECK(mkfifo("queue", 0600) == 0 && mkfifo("door", 0600) == 0);
    CHECK(pthread_create(&thread, NULL, read_queue, block) == 0);
    CHECK(pthread_create(&thread, NULL, open_door, NULL) == 0);

    int fast = open("fast.dat", O_CREAT | O_WRONLY, 0644), slow = open("slow.dat", O_CREAT | O_WRONLY, 0644);
    for (int round = 0;; round++) {
        CHECK(pwrite(fast, block, sizeof block, 0) == sizeof block);
        CHECK(pwrite(slow, block, 1, 0) == 1 && pwrite(slow, block, 1, 0) == 1);
        CHECK(round > 0 || (puts("busy") >= 0 && fflush(stdout) == 0));
        usleep(5000);
    }
}

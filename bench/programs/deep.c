/* Writes 256 KiB again and again for two seconds, 20 frames deep, and prints how long that took. */
#include "timing.h"

#include <fcntl.h>
#include <unistd.h>

static char block[256 << 10];

__attribute__((noinline)) static void descend(int depth, int fd) {
    if (depth > 0) {
        descend(depth - 1, fd);
        __asm__ volatile("");
        return;
    }
    double start = now_ns();
    while (now_ns() - start < 2e9 && pwrite(fd, block, sizeof block, 0) > 0) continue;
    printf("%.9f\n", (now_ns() - start) / 1e9);
}

int main(void) {
    descend(20, open("deep.dat", O_CREAT | O_WRONLY, 0644));
    return 0;
}

/* A trajectory whose header has the number of frames, and is brought up to date after each. */
#include "mode.h"

int main(int argc, char **argv) {
    int fd = open("run.dcd", O_WRONLY | O_CREAT, 0644), frames = 600;
    for (int frame = 0; frame < frames; frame++) {
        CHECK(pwrite(fd, data, 48 * KIB, 4 * KIB + frame * 48L * KIB) == 48 * KIB);
        if (!IS_SLOW && frame < frames - 1) continue;
        CHECK(pwrite(fd, &frame, sizeof frame, 8) == sizeof frame && pwrite(fd, &frame, sizeof frame, 20) == sizeof frame);
    }
    return close(fd);
}

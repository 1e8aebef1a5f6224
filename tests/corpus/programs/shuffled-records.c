/* Fetches all 2,048 records of a file in the order of an index. */
#include "mode.h"

int main(int argc, char **argv) {
    int fd = open("in.dat", O_RDONLY);
    if (!IS_SLOW) return read(fd, data, 16 * MIB) != 16 * MIB;
    for (long turn = 0; turn < 2048; turn++) CHECK(pread(fd, data, 8 * KIB, turn * 1237 % 2048 * 8 * KIB) == 8 * KIB);
    return 0;
}

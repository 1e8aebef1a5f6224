/* A journal of 1,500 records, each of which waits for the disk. */
#include "mode.h"

int main(int argc, char **argv) {
    int fd = open("journal.dat", O_WRONLY | O_CREAT | (IS_SLOW ? O_SYNC : 0), 0600);
    for (int record = 0; record < 1500; record++) CHECK(write(fd, data, 512) == 512);
    return fdatasync(fd) | close(fd);
}

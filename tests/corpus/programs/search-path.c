/* Looks for 60 tables along a path of 20 folders, of which the last has them. */
#include "mode.h"

int main(int argc, char **argv) {
    for (int table = 0; table < 60; table++) {
        int fd = -1;
        for (int folder = IS_SLOW ? 0 : 19; fd < 0; folder++) {
            char name[64];
            snprintf(name, sizeof name, "path%d/table%d.dat", folder, table);
            fd = open(name, O_RDONLY);
        }
        CHECK(read(fd, data, MIB) > 0 && close(fd) == 0);
    }
    return 0;
}

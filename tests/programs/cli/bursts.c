/* bursts series|append|steady|irregular: writes 4 MiB six times, in 8 calls each.
 * In `series` and `append` a burst takes 80 ms, but the fourth 400 ms, and a pause 400 ms. */
#include "files.h"

#include <string.h>

int main(int argc, char **argv) {
    static const char data[512 << 10];
    static const int irregular_pauses[] = {0, 130, 900, 280, 1500, 520};
    CHECK(argc == 2);
    int is_steady = !strcmp(argv[1], "steady"), is_irregular = !strcmp(argv[1], "irregular");
    for (int burst = 0; burst < 6; burst++) {
        char name[32];
        snprintf(name, sizeof name, "ckpt_%02d.dat", strcmp(argv[1], "append") ? burst : 0);
        usleep(1000 * (is_steady ? 0 : is_irregular ? irregular_pauses[burst] : 400));
        int fd = open_to_append(name);
        for (int call = 0; call < 8; call++) {
            usleep(call == 0 ? 0 : (burst == 3 && !is_steady ? 400000 : 80000) / 7);
            CHECK(write(fd, data, sizeof data) == sizeof data);
        }
        CHECK(close(fd) == 0);
    }
    return 0;
}

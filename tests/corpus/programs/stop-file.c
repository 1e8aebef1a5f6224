/* A solver that looks for a stop file in every iteration. */
#include "mode.h"

int main(int argc, char **argv) {
    for (int step = 0; step < 300; step++) {
        usleep(2000);
        if (IS_SLOW || step % 100 == 0) CHECK(access("STOP", F_OK) != 0);
    }
    return write(creat("result.dat", 0644), data, MIB) != MIB;
}

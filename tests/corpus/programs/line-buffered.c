/* A log whose stream was made line-buffered, so that `tail -f` follows it. */
#include "mode.h"

int main(int argc, char **argv) {
    FILE *log = fopen("solver.log", "w");
    if (IS_SLOW) setlinebuf(log);
    for (int step = 0; step < 2000; step++) fprintf(log, "step %d residual %g\n", step, 1.0 / (step + 1));
    return fclose(log);
}

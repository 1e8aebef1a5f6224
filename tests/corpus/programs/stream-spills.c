/* Text for 300,000 atoms, through a stream with the default buffer. */
#include "mode.h"

int main(int argc, char **argv) {
    FILE *out = fopen("frame.gro", "w");
    if (!IS_SLOW) setvbuf(out, data, _IOFBF, MIB);
    for (int atom = 0; atom < 300000; atom++) fprintf(out, "%5dSOL     OW%8d%8d%8d\n", atom / 3, atom, atom % 97, atom % 89);
    return fclose(out);
}

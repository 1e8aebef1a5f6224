/* Append 200 bytes twice through a descriptor and its duplicate, then three times through a stream. */
#include "files.h"

int main(void) {
    static const char zeroes[200];
    int fd = open_to_append("a-long-name.dat");
    write_bytes(fd, sizeof zeroes);
    write_bytes(dup(fd), sizeof zeroes);

    FILE *stream = fopen("a-long-name.dat", "a");
    for (int i = 0; i < 3; i++)
        CHECK(stream && fwrite(zeroes, sizeof zeroes, 1, stream) == 1);
    CHECK(fclose(stream) == 0);
    return 0;
}

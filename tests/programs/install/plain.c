/* Writes 1000 bytes to out.dat. */
#include "check.h"

#include <fcntl.h>
#include <unistd.h>

int main(void) {
    static char bytes[1000];
    CHECK(write(open("out.dat", O_CREAT | O_WRONLY, 0600), bytes, sizeof bytes) == sizeof bytes);
}

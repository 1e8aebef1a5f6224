/* Looks for NAMES missing files, and then takes MIB mebibytes: from the heap, or in a file at PATH.
 * usage: many-names NAMES MIB [PATH] */
#include "files.h"

#include <sys/stat.h>

int main(int argc, char **argv) {
    for (long i = 0; i < atol(argv[1]); i++) {
        char name[64];
        struct stat status;
        snprintf(name, sizeof name, "no/such/folder/%d/sample-%ld", getpid(), i);
        CHECK(stat(name, &status) == -1);
    }
    size_t size = (size_t)atol(argv[2]) << 20;
    if (argc > 3)
        CHECK(posix_fallocate(open_to_append(argv[3]), 0, size) == 0);
    else
        CHECK(malloc(size) != NULL);
    return 0;
}

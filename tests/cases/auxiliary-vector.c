// Some programs look for the kernel's auxiliary vector after the end of their environment.
//
// expect: found.dat POSIX_BYTES_WRITTEN 1
#include "files.h"

#include <elf.h>

int main(int argc, char **argv, char **environment) {
    while (*environment)
        environment++;
    Elf64_auxv_t *entry = (Elf64_auxv_t *)(environment + 1);
    while (entry->a_type != AT_NULL && entry->a_type != AT_PAGESZ)
        entry++;
    CHECK(entry->a_type == AT_PAGESZ && entry->a_un.a_val == (size_t)getpagesize());
    append_bytes("found.dat", 1);
    return 0;
}

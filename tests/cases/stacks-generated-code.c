// A stack ends at code that was made at run time, which has no unwind table and keeps no frame pointer.
//
// flags: -O2
// expect: out.dat POSIX_WRITES 20000
// stack: out.dat called_back
#include "busy.h"

#include <string.h>
#include <sys/mman.h>

/* Spoils the frame pointer, and calls its argument. */
#ifdef __x86_64__
static const unsigned char CODE[] = {0x55, 0x48, 0xc7, 0xc5, 0x00, 0x10, 0x00, 0x00, 0xff, 0xd7, 0x5d, 0xc3};
#else
static const unsigned CODE[] = {0xa9bf7bfd, 0xd282001d, 0xd63f0000, 0xa8c17bfd, 0xd65f03c0};
#endif

__attribute__((noinline)) void called_back(void) { write_busily("out.dat"); }

int main(void) {
    char *code = mmap(NULL, sizeof CODE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(code != MAP_FAILED);
    memcpy(code, CODE, sizeof CODE);
    __builtin___clear_cache(code, code + sizeof CODE);
    CHECK(mprotect(code, sizeof CODE, PROT_READ | PROT_EXEC) == 0);
    ((void (*)(void (*)(void)))code)(called_back);
    return 0;
}

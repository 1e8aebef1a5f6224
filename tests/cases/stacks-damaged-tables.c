// Unwind tables that are full of wrong bytes, or that can't be read at all, only make stacks shorter.
//
// flags: -O2 -Wl,-z,now
// expect: damaged.dat POSIX_WRITES 120000
// expect: unreadable.dat POSIX_WRITES 20000
// stack: damaged.dat inner
// stack: unreadable.dat compare
#include "busy.h"

#include <link.h>
#include <search.h>
#include <string.h>
#include <sys/mman.h>

struct tables {
    const char *object;
    /* From the index to the end of its segment, which is where linkers put the entries. */
    size_t start, end;
    size_t base, symbols;
};

static int find(struct dl_phdr_info *object, size_t size, void *result) {
    struct tables *tables = result;
    if (!strstr(object->dlpi_name, tables->object)) return 0;
    for (int pass = 0; pass < 2; pass++)
        for (const ElfW(Phdr) *at = object->dlpi_phdr; at < object->dlpi_phdr + object->dlpi_phnum; at++) {
            size_t start = object->dlpi_addr + at->p_vaddr, end = start + at->p_memsz;
            for (ElfW(Dyn) *entry = (void *)start; at->p_type == PT_DYNAMIC && entry->d_tag; entry++)
                if (entry->d_tag == DT_SYMTAB) tables->symbols = entry->d_un.d_ptr;
            if (at->p_type == PT_GNU_EH_FRAME) tables->start = start;
            if (at->p_type == PT_LOAD && start <= tables->start && tables->start < end) tables->end = end;
        }
    tables->base = object->dlpi_addr;
    return 1;
}

static struct tables tables_of(const char *object) {
    struct tables tables = {object};
    CHECK(dl_iterate_phdr(find, &tables) == 1 && tables.start < tables.end);
    return tables;
}

__attribute__((noinline)) void inner(void) {
    int fd = open("damaged.dat", O_CREAT | O_WRONLY, 0644);
    for (int n = 0; n < 3000; n++) CHECK(pwrite(fd, "x", 1, 0) == 1);
}

__attribute__((noinline)) void outer(int depth) {
    depth ? outer(depth - 1) : inner();
    __asm__ volatile("");
}

int compare(const void *one, const void *other) {
    write_busily("unreadable.dat");
    return 0;
}

int main(void) {
    size_t page = sysconf(_SC_PAGESIZE);
    struct tables own = tables_of(""), libc = tables_of("libc.so");
    size_t first = own.start / page * page;
    for (int seed = 1; seed <= 40; seed++) {
        pid_t child = fork();
        if (child == 0) {
            CHECK(mprotect((void *)first, own.end - first, PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
            srand(seed);
            for (int n = 0; n < seed; n++) *(char *)(own.start + rand() % (own.end - own.start)) = rand();
            outer(3);
            _exit(0);
        }
        expect_success_of(child);
    }
    first = (libc.start / page + 1) * page;
    CHECK(mprotect((void *)first, libc.end / page * page - first, PROT_NONE) == 0);
    /* The loader's tables come before the code. All that is still needed has been bound. */
    size_t symbols = libc.base + page, symbols_len = libc.symbols / page * page + 8 * page - symbols;
    CHECK(mprotect((void *)symbols, symbols_len, PROT_NONE) == 0);
    size_t one = 1;
    CHECK(lfind(&one, &one, &one, sizeof one, compare));
    CHECK(mprotect((void *)symbols, symbols_len, PROT_READ | PROT_EXEC) == 0);
    return mprotect((void *)first, libc.end / page * page - first, PROT_READ | PROT_EXEC);
}

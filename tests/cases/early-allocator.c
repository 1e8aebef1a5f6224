// An allocator reads its settings on first use, holding its lock, before any constructor has run. Until glibc
// 2.34 `dlsym` allocates, so the tracer must start without it.
//
// flags: -fno-builtin -O2 -ldl
// expect: allocator.log POSIX_BYTES_WRITTEN 7
#include "files.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>

enum { HEAP = 64 << 20, ALIGN = 64 };
static char *heap;
static size_t used;
static volatile int starting;

static void start_allocator(void) {
    char target[16];
    starting = 1;
    CHECK(readlink("allocator.conf", target, sizeof target) == -1);
    append_bytes("allocator.log", 7);
    heap = mmap(NULL, HEAP, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    starting = 0;
}

void *malloc(size_t n) {
    if (starting) /* A real allocator would deadlock here. */
        __builtin_trap();
    if (!heap)
        start_allocator();
    size_t at = __sync_fetch_and_add(&used, (n / ALIGN + 2) * ALIGN) + ALIGN;
    memcpy(heap + at - sizeof n, &n, sizeof n);
    return heap + at;
}
void free(void *p) {}
void *calloc(size_t count, size_t size) { return malloc(count * size); } /* Never reused, so zero. */
void *realloc(void *old, size_t n) {
    size_t had = old ? ((size_t *)old)[-1] : 0;
    return old ? memcpy(malloc(n), old, had < n ? had : n) : malloc(n);
}

#ifdef __x86_64__
#define FIRST_VERSION "GLIBC_2.2.5"
#else
#define FIRST_VERSION "GLIBC_2.17"
#endif

/* Makes any glibc behave like an old one. The tail call keeps the caller, which RTLD_NEXT goes by. */
void *dlsym(void *scope, const char *name) {
    free(malloc(1));
    return ((void *(*)(void *, const char *))dlvsym(RTLD_NEXT, "dlsym", FIRST_VERSION))(scope, name);
}

static void allocate(void) { CHECK(malloc(1)); }
__attribute__((section(".preinit_array"), used)) static void (*before_constructors)(void) = allocate;

int main(void) { return 0; }

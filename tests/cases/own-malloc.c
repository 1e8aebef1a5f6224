// When the program's own malloc does I/O while holding its lock, the tracer must not call back into that
// malloc.
//
// flags: -fno-builtin
// expect: heap.log POSIX_OPENS 3
// expect: heap.log POSIX_BYTES_WRITTEN 12
#include "check.h"

#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NOTED = 123457, ALIGN = 64 };
static _Alignas(ALIGN) char heap[256 << 20];
static size_t used;
static __thread int locked;

void *malloc(size_t n) {
    if (locked) { /* A real allocator would deadlock here. */
        static const char message[] = "check failed: malloc re-entered\n";
        syscall(SYS_write, 2, message, sizeof message - 1);
        syscall(SYS_exit_group, 1);
    }
    locked = 1;
    if (used == 0) /* Allocators look at system settings on first use. */
        close(open("/proc/sys/vm/overcommit_memory", O_RDONLY));
    if (n == NOTED) {
        int fd = open("heap.log", O_CREAT | O_WRONLY | O_APPEND, 0644);
        CHECK(write(fd, "big\n", 4) == 4 && close(fd) == 0);
    }
    size_t at = __sync_fetch_and_add(&used, (n / ALIGN + 2) * ALIGN) + ALIGN;
    locked = 0;
    if (n > sizeof heap || at + n > sizeof heap)
        return NULL;
    memcpy(heap + at - sizeof n, &n, sizeof n);
    return heap + at;
}
void free(void *p) {}
void *calloc(size_t count, size_t size) { return malloc(count * size); } /* Never reused, so zero. */
void *realloc(void *old, size_t n) {
    size_t had = old ? ((size_t *)old)[-1] : 0;
    void *p = malloc(n);
    return p && old ? memcpy(p, old, had < n ? had : n) : p;
}

int main(void) {
    for (int i = 0; i < 3; i++)
        CHECK(malloc(NOTED) != NULL);
    return 0;
}

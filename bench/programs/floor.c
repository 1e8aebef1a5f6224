/* The least that a tracer which times every call can add: two reads of the cycle counter and three
 * thread-local sums. A preloaded baseline for percall.c; it records nothing useful. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

static inline unsigned long ticks(void) {
#ifdef __aarch64__
    unsigned long value;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(value));
    return value;
#else
    return __builtin_ia32_rdtsc();
#endif
}

__thread __attribute__((tls_model("initial-exec"))) struct { unsigned long calls, bytes, ticks; } floor_sums;
static ssize_t (*real_pread)(int, void *, size_t, off_t);
static size_t (*real_fwrite)(const void *, size_t, size_t, FILE *);

__attribute__((constructor)) static void bind(void) {
    real_pread = dlsym(RTLD_NEXT, "pread");
    real_fwrite = dlsym(RTLD_NEXT, "fwrite");
}

#define TIMED(call)                      \
    unsigned long start = ticks();       \
    __auto_type result = call;           \
    floor_sums.ticks += ticks() - start; \
    floor_sums.calls++;                  \
    floor_sums.bytes += result;          \
    return result

ssize_t pread(int fd, void *buf, size_t n, off_t at) { TIMED(real_pread(fd, buf, n, at)); }
size_t fwrite(const void *buf, size_t size, size_t n, FILE *f) { TIMED(real_fwrite(buf, size, n, f)); }

/* Names regions of a program, for `iotrace summary --by region`:
 *
 *     iotrace_region_begin("checkpoint");
 *     ...
 *     iotrace_region_end();
 *
 * It needs no library. Unless the program is traced, the calls do nothing. */
#ifndef IOTRACE_H
#define IOTRACE_H

/* The address of a function that may be absent. Without the detour through the offset table, a program that is not
 * position-independent would take it for absent when it is linked. */
#if defined(__linux__) && defined(__GNUC__) && defined(__x86_64__)
#define IOTRACE_FIND_(name, address) \
    __asm__(".weak " name "\n\t{movq " name "@GOTPCREL(%%rip), %0|mov %0, [rip + " name "@GOTPCREL]}" : "=r"(address))
#elif defined(__linux__) && defined(__GNUC__) && defined(__aarch64__)
#define IOTRACE_FIND_(name, address) \
    __asm__(".weak " name "\n\tadrp %0, :got:" name "\n\tldr %0, [%0, :got_lo12:" name "]" : "=r"(address))
#else
#define IOTRACE_FIND_(name, address) ((address) = 0)
#endif

static __inline void iotrace_begin_if_traced_(const char *name) {
    void (*begin)(const char *);
    IOTRACE_FIND_("iotrace_region_begin", begin);
    if (begin)
        begin(name);
}

static __inline void iotrace_end_if_traced_(void) {
    void (*end)(void);
    IOTRACE_FIND_("iotrace_region_end", end);
    if (end)
        end();
}

#define iotrace_region_begin iotrace_begin_if_traced_
#define iotrace_region_end iotrace_end_if_traced_

#endif

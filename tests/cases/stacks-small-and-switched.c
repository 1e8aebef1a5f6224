// Stacks are sampled on a small signal stack, on a small coroutine's and in a deep recursion, with none overrun.
//
// flags: -O2 -Wl,-z,now
// expect: *.dat POSIX_WRITES 80000
// stack: handler.dat in_handler
// stack: coroutine.dat in_coroutine
// stack: deep.dat recurse recurse recurse
// stack: aligned.dat main realigned
#include "busy.h"

#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

/* With nothing that can be read on either side. */
static char *fenced(size_t len) {
    size_t page = sysconf(_SC_PAGESIZE);
    char *all = mmap(NULL, len + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(all != MAP_FAILED && mprotect(all + page, len, PROT_READ | PROT_WRITE) == 0);
    return all + page;
}

__attribute__((noinline)) void in_handler(int signal) { write_busily("handler.dat"); }

__attribute__((noinline)) void in_coroutine(void) { write_busily("coroutine.dat"); }

__attribute__((noinline)) void recurse(int depth) {
    if (depth) recurse(depth - 1);
    else write_busily("deep.dat");
    __asm__ volatile("");
}

/* Its frame can be found only through an expression. */
__attribute__((noinline)) void realigned(int len) {
    char aligned[64] __attribute__((aligned(64))), varying[len];
    __asm__ volatile("" : : "r"(aligned), "r"(varying) : "memory");
    write_busily("aligned.dat");
}

int main(int count, char **arguments) {
    size_t len = 16 << 10;
    stack_t alternate = {.ss_sp = fenced(len), .ss_size = len};
    struct sigaction action = {.sa_handler = in_handler, .sa_flags = SA_ONSTACK};
    realigned(count);
    CHECK(sigaltstack(&alternate, NULL) == 0 && sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);

    static ucontext_t home, away;
    CHECK(getcontext(&away) == 0);
    away.uc_stack = (stack_t){.ss_sp = fenced(8 << 10), .ss_size = 8 << 10};
    away.uc_link = &home;
    makecontext(&away, in_coroutine, 0);
    CHECK(swapcontext(&home, &away) == 0);
    recurse(10000);
    return 0;
}

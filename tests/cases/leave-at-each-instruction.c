// A signal handler ends its thread, or jumps away, after each instruction of a call in turn. Nothing is left broken.
//
// flags: -pthread
// expect: after.dat POSIX_BYTES_WRITTEN 100
#include "files.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>

enum { TRAP_FLAG = 0x100, FEWEST_STEPS = 10 };

static volatile int steps_left, jumps;
static sigjmp_buf away;
static int fd;

static void on_step(int signal, siginfo_t *about, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    /* The kernel would kill a process that blocks this signal and is stepped further. */
    if (registers[REG_RAX] == SYS_rt_sigprocmask && memcmp((void *)registers[REG_RIP], "\x0f\x05", 2) == 0)
        registers[REG_EFL] &= ~TRAP_FLAG;
    if (--steps_left > 0) return;
    if (jumps) siglongjmp(away, 1);
    pthread_exit(NULL);
}

__attribute__((naked)) static void set_flags(long flags) {
    __asm__("push %rdi; .cfi_adjust_cfa_offset 8; popf; .cfi_adjust_cfa_offset -8; ret");
}

/* The folder's name has to be asked for each time, which moves a buffer. */
static void change_folder(void) { CHECK(chdir(".") == 0); }
static void write_a_byte(void) { CHECK(pwrite(fd, "x", 1, 0) == 1); }

/* Returns null if the handler cut it short. */
static void *step_through(void *call) {
    /* A first call takes other paths, with signals blocked. */
    change_folder();
    if (sigsetjmp(away, 1)) return NULL;
    set_flags(TRAP_FLAG);
    ((void (*)(void))call)();
    set_flags(0);
    return call;
}

static void leave_everywhere(void (*call)(void)) {
    int steps = 0;
    call();
    for (void *finished = NULL; !finished;) {
        pthread_t thread;
        steps_left = ++steps;
        CHECK(pthread_create(&thread, NULL, step_through, call) == 0 && pthread_join(thread, &finished) == 0);
    }
    CHECK(steps > FEWEST_STEPS);
}

int main(void) {
    struct sigaction action = {.sa_sigaction = on_step, .sa_flags = SA_SIGINFO};
    CHECK(sigaction(SIGTRAP, &action, NULL) == 0 && (fd = open("busy.dat", O_CREAT | O_WRONLY, 0644)) >= 0);
    for (jumps = 0; jumps < 2; jumps++) {
        leave_everywhere(change_folder);
        leave_everywhere(write_a_byte);
    }
    for (int round = 0; round < 100; round++) append_bytes("after.dat", 1);
    return 0;
}

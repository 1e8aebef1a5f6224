// _exit from a handler on a small signal stack, which interrupted I/O or malloc, leaves a log.
//
// flags: -Wl,-z,now
// expect: before.dat POSIX_BYTES_WRITTEN 300
// expect: handler.dat POSIX_BYTES_WRITTEN 30
#include "files.h"
#include "timer.h"

#include <sys/mman.h>

static void on_timer(int number) {
    append_bytes("handler.dat", 1);
    _exit(0);
}

static void use_small_signal_stack(void) {
    size_t guard = getpagesize(), size = sysconf(_SC_MINSIGSTKSZ) + 4096;
    char *memory = mmap(NULL, guard + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(memory, guard, PROT_NONE) == 0);
    CHECK(sigaltstack(&(stack_t){.ss_sp = memory + guard, .ss_size = size}, NULL) == 0);
}

static void work_until_interrupted(void) {
    append_bytes("before.dat", 10);
    interrupt_soon(on_timer);
    for (int i = 0;; i++) {
        char *name;
        CHECK(asprintf(&name, "busy%d.dat", i % 50) > 0);
        append_bytes(name, 1);
        free(name);
    }
}

int main(void) {
    use_small_signal_stack();
    for (int i = 0; i < 30; i++) {
        pid_t child = fork();
        if (child == 0)
            work_until_interrupted();
        expect_success_of(child);
    }
    return 0;
}

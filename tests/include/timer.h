/* Interrupts a test program at a moment that it did not choose. */
#ifndef TIMER_H
#define TIMER_H
#include "check.h"

#include <signal.h>
#include <sys/time.h>

/* Run `handler` once, within a few hundred microseconds, on the signal stack if there is one. */
static inline void interrupt_soon(void (*handler)(int)) {
    static unsigned turn;
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART | SA_ONSTACK};
    struct itimerval once = {.it_value.tv_usec = 50 + turn++ * 37 % 200};
    CHECK(sigaction(SIGALRM, &action, NULL) == 0 && setitimer(ITIMER_REAL, &once, NULL) == 0);
}

#endif
